"""`graded audit` and `graded report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
)
from dshsuite.i18n import _

if TYPE_CHECKING:
    from dshsuite.features.graded.audit import Audit

app = App(name="graded", help=_("Audit or export a graded run."))

BackOption = Annotated[
    int | None,
    Parameter(metavar="N", help=_("Take an archived run: 1 is the one before this."), validator=positive),
]


@app.command(help=_("Show where a session's graded run stands, and what was verified."))
def audit(
    session: SessionArgument, /, *, back: BackOption = None, json: JsonOption = False, home: HomeOption = None
) -> None:
    from dshsuite.features.graded.labels import audit_figures, stage_label

    found = _audit_of(session, back, home)
    if json:
        print_json(found.state_fields() | found.audit_fields())
        return
    stage = stage_label(found.run.stage) + (_(", stalled") if found.row.stalled else "")
    figures = [(figure.name, figure.value) for figure in audit_figures(found)]
    print_table((_("stage"), stage), [(_("mode"), found.run.mode), *figures])


@app.command(help=_("Print a session's plan, evidence, checks and verdicts as Markdown."))
def report(
    session: SessionArgument, /, *, back: BackOption = None, json: JsonOption = False, home: HomeOption = None
) -> None:
    from dshsuite.features.graded.report import markdown

    found = _audit_of(session, back, home)
    if json:
        print_json(found.state_fields() | found.audit_fields() | {"markdown": markdown(found)})
    else:
        say(markdown(found).rstrip())


def _audit_of(session: str, back: int | None, home: Path | None) -> "Audit":
    from dshsuite.client.sessions import find_session
    from dshsuite.features.graded.api import stored_audit

    control = control_of(home)
    found = find_session(control, session)
    return stored_audit(control, found.scope.session or found.id, back or 0)
