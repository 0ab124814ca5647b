"""The verbs `graded audit`, `graded report` and `measure`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from dshsuite.cli.common import (
    HomeOption,
    JsonOption,
    SessionArgument,
    control_of,
    positive,
    print_json,
    print_table,
    say,
    warn,
)
from dshsuite.client.sessions import find_session
from dshsuite.errors import Refusal
from dshsuite.features.graded.api import (
    Audit,
    audit_figures,
    markdown,
    measure_log,
    stage_label,
    stored_audit,
)
from dshsuite.i18n import _

app = App(name="graded", help=_("Audit or export a graded run."))

BackOption = Annotated[
    int | None,
    Parameter(metavar="N", help=_("Take an archived run: 1 is the one before this."), validator=positive),
]


@app.command(help=_("Show where a session's graded run stands, and what was verified."))
def audit(
    session: SessionArgument, /, *, back: BackOption = None, json: JsonOption = False, home: HomeOption = None
) -> None:
    found = _audit_of(session, back, home)
    if json:
        print_json(found.state_fields() | found.audit_fields())
        return
    stage = str(stage_label(found.run.stage)) + (_(", stalled") if found.row.tries.stalled else "")
    figures = [(figure.name, figure.value) for figure in audit_figures(found)]
    need = [(_("needs you"), str(found.need))] if found.need else []
    print_table((_("stage"), stage), [(_("mode"), found.run.mode), *need, *figures])


@app.command(help=_("Print a session's plan, evidence, checks and verdicts as Markdown."))
def report(
    session: SessionArgument, /, *, back: BackOption = None, json: JsonOption = False, home: HomeOption = None
) -> None:
    found = _audit_of(session, back, home)
    if json:
        print_json(found.state_fields() | found.audit_fields() | {"markdown": markdown(found)})
    else:
        say(markdown(found).rstrip())


def measure(
    log: Annotated[Path, Parameter(help=_("A session log, plain or compressed."))],
    /,
    *,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    figures = measure_log(log)
    if not figures["events"]:
        raise Refusal(_("{path} holds no events of a DSH session.", path=log))
    if figures["damaged"]:
        warn(_("{path} is damaged. Only the part before the damage is counted.", path=log))
    if json:
        print_json(figures)
        return
    labels = {
        "events": _("events"),
        "badLines": _("unreadable lines"),
        "tools": _("tool calls"),
        "nested": _("nested calls"),
        "readImages": _("image reads"),
        "marks": _("accepted marks"),
        "markL2": _("marks of items"),
        "markL1": _("marks of groups"),
        "refusedMarks": _("refused marks"),
        "badArguments": _("marks with bad arguments"),
        "redteam": _("red-team verdicts"),
    }
    totals = [(label, str(figures[key])) for key, label in labels.items()]
    print_table((_("figure"), _("count")), totals, right={1})
    say("")
    by_tool = [(name, str(calls)) for name, calls in figures["toolBreakdown"].items()]
    print_table((_("tool"), _("calls")), by_tool, right={1})
    say("")
    names = [_("first third"), _("middle third"), _("last third")]
    names += [_("item {number}", number=number) for number in range(1, len(figures["items"]) + 1)]
    spans = [
        (name, str(span["tools"]), str(span["readImages"]))
        for name, span in zip(names, figures["segments"] + figures["items"], strict=True)
    ]
    print_table((_("span"), _("calls"), _("image reads")), spans, right={1, 2})
    if figures["fallingEffort"]:
        say(_("Effort per item is falling."))


def _audit_of(session: str, back: int | None, home: Path | None) -> Audit:
    control = control_of(home)
    found = find_session(control, session)
    return stored_audit(control, found.root, back or 0)
