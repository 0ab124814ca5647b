"""The `checks` command."""

import sys
from json import dumps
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
    warn,
)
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
    from dshsuite.weakening.evidence import Evidence
    from dshsuite.weakening.judge import find_weakening

    if not (jsonl or json):
        raise UsageError(_("Give --jsonl, and the changes as JSON lines on stdin."))
    status = 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        text = line.decode("utf-8-sig", "replace").strip()
        if not text:
            continue
        try:
            flags = find_weakening(msgspec.json.decode(text, type=Evidence))
        except (msgspec.DecodeError, RecursionError) as error:
            problem = _("Line {number} cannot be judged: {error}", number=number, error=error)
            warn(problem)
            answer: dict[str, object] = {"decision": "flag", "reasons": [problem], "error": problem}
            status = 2
        else:
            answer = {
                "decision": "flag" if flags else "pass",
                "reasons": [str(flag) for flag in flags],
                "flags": [{"rule": flag.rule, "path": flag.path, "lines": flag.lines} for flag in flags],
            }
        print(dumps(answer), flush=True)
    return status
