"""`graded audit`, `graded report` and `measure`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter, validators

from dshsuite.cli.common import HomeOption, JsonOption, control_of, print_json, print_table, say, warn
from dshsuite.errors import Refusal
from dshsuite.i18n import _

if TYPE_CHECKING:
    from dshsuite.features.graded.audit import Audit

app = App(name="graded")

BackOption = Annotated[
    int,
    Parameter(help=_("Take an archived run: 1 is the one before this."), validator=validators.Number(gte=0)),
]


@app.command
def audit(
    session: str, /, *, back: BackOption = 0, json: JsonOption = False, home: HomeOption = None
) -> None:
    """Show where a session's graded run stands, and what was verified.

    Args:
        session: A session's id, or a unique start of one.
    """
    from dshsuite.features.graded.labels import audit_figures, stage_label

    found = _audit_of(session, back, home)
    if json:
        print_json(found.state_fields() | found.audit_fields())
        return
    stage = stage_label(found.run.stage) + (_(", stalled") if found.row.stalled else "")
    figures = [(figure.name, figure.value) for figure in audit_figures(found)]
    print_table((_("stage"), stage), [(_("mode"), found.run.mode), *figures])


@app.command
def report(
    session: str, /, *, back: BackOption = 0, json: JsonOption = False, home: HomeOption = None
) -> None:
    """Print a session's plan, evidence, checks and verdicts as Markdown.

    Args:
        session: A session's id, or a unique start of one.
    """
    from dshsuite.features.graded.report import markdown

    found = _audit_of(session, back, home)
    if json:
        print_json(found.state_fields() | found.audit_fields() | {"markdown": markdown(found)})
    else:
        say(markdown(found).rstrip())


def measure(log: Path, /, *, json: JsonOption = False, home: HomeOption = None) -> None:
    """Count the tool calls in a session log: by tool, by third of the log, and by item.

    Args:
        log: A session log, plain or compressed.
    """
    from dshsuite.features.graded import measure as counting

    figures = counting.measure(log)
    if not figures["events"]:
        raise Refusal(_("{path} holds no events of a DSH session.", path=log))
    if figures["damaged"]:
        warn(_("{path} is damaged. Only the part before the damage is counted.", path=log))
    if json:
        print_json(figures)
        return
    totals = [(name, str(count)) for name, count in figures.items() if type(count) is int]
    print_table((_("figure"), _("count")), totals, right={1})
    say("")
    print_table(
        (_("tool"), _("calls")), [(n, str(c)) for n, c in figures["toolBreakdown"].items()], right={1}
    )
    say("")
    items = [{"name": _("item {number}", number=n)} | item for n, item in enumerate(figures["items"], 1)]
    spans = [
        (span["name"], str(span["tools"]), str(span["readImages"])) for span in figures["segments"] + items
    ]
    print_table((_("span"), _("calls"), _("image reads")), spans, right={1, 2})
    if figures["fallingEffort"]:
        say(_("Effort per item is falling."))


def _audit_of(session: str, back: int, home: Path | None) -> "Audit":
    from dshsuite.control.graded import stored_audit
    from dshsuite.control.sessions import find_session

    control = control_of(home)
    found = find_session(control, session)
    return stored_audit(control, found.scope.session or found.id, back)
