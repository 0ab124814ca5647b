"""The `checks` command."""

from typing import Annotated

import msgspec
from cyclopts import App, Parameter

from dshsuite.cli.common import (
    Flag,
    HomeOption,
    JsonOption,
    SessionArgument,
    control_of,
    print_json,
    say,
)
from dshsuite.cli.json_lines import Answer, answer_lines
from dshsuite.client import HomeControl
from dshsuite.contracts.session import Session
from dshsuite.errors import UsageError
from dshsuite.i18n import _

app = App(name="checks", help=_("Show a session's check, decide on its flags, or judge a change."))


@app.command(help=_("Show a session's check: its result, its flags and the end of its output."))
def show(session: SessionArgument, /, *, json: JsonOption = False, home: HomeOption = None) -> None:
    from dshsuite.features.checks import api

    control, found = _find(session, home)
    record = api.check_of(control, found)
    if json:
        print_json(api.as_json(record))
    else:
        say("\n".join(line.text for line in api.summary_lines(record)))


@app.command(help=_("Count a flagged check as passed."))
def accept(session: SessionArgument, /, *, home: HomeOption = None) -> None:
    from dshsuite.features.checks import api

    say(api.give_order(*_find(session, home), "accept"))


@app.command(help=_("Send flagged work back to the model."))
def reject(
    session: SessionArgument,
    why: Annotated[str, Parameter(help=_("What the model should do instead."))] = "",
    /,
    *,
    home: HomeOption = None,
) -> None:
    from dshsuite.features.checks import api

    say(api.give_order(*_find(session, home), "reject", why))


def _find(prefix: str, home: HomeOption) -> tuple[HomeControl, Session]:
    from dshsuite.client.sessions import find_session  # Slow to import, and the judge needs none of it.

    control = control_of(home)
    return control, find_session(control, prefix)


@app.command(help=_("Say whether a change weakened its check, without running anything."))
def judge(
    *,
    jsonl: Annotated[
        Flag,
        Parameter(
            help=_(
                "Answer each JSON line on stdin with a line. Its fields are check, before, after,"
                " output_before and output_after."
            )
        ),
    ] = False,
    json: JsonOption = False,
    home: HomeOption = None,
) -> int:
    if not (jsonl or json):
        raise UsageError(_("Give --jsonl, and the changes as JSON lines on stdin."))
    return answer_lines(_verdict)


def _verdict(number: int, line: str) -> Answer:
    from dshsuite.weakening.evidence import Evidence
    from dshsuite.weakening.judge import find_weakening

    try:
        flags = find_weakening(msgspec.json.decode(line, type=Evidence))
    except (msgspec.DecodeError, RecursionError) as error:
        problem = _("Line {number} cannot be judged: {error}", number=number, error=error)
        return {"decision": "flag", "reasons": [problem], "error": problem}
    return {
        "decision": "flag" if flags else "pass",
        "reasons": [str(flag) for flag in flags],
        "flags": [{"rule": flag.rule, "path": flag.path, "lines": flag.lines} for flag in flags],
    }
