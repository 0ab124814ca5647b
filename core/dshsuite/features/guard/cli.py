"""The `guard` command."""

import json as jsonlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dshsuite.cli.common import (
    Flag,
    HomeOption,
    JsonOption,
    ProjectOption,
    SessionOption,
    control_of,
    print_json,
    print_table,
    say,
    scope_of,
    warn_of_bad_settings,
)
from dshsuite.cli.json_lines import Answer, answer_lines
from dshsuite.config.scope import Scope
from dshsuite.contracts.control import Control
from dshsuite.errors import UsageError
from dshsuite.features.guard.api import GuardFinding, rule_actions, some_of, try_command
from dshsuite.i18n import _


def guard(
    command: Annotated[
        str | None, Parameter(help=_("The command, in quotes. It is judged as if the cheap tier ran it."))
    ] = None,
    /,
    *,
    jsonl: Annotated[
        Flag, Parameter(help=_("Answer each JSON line on stdin, an object with a command, with a line."))
    ] = False,
    rules: Annotated[
        Flag, Parameter(help=_("List the rules, with the action that is set for each."))
    ] = False,
    powershell: Annotated[Flag, Parameter(help=_("Read commands as PowerShell instead of bash."))] = False,
    by_spelling: Annotated[
        Flag, Parameter(help=_("Look at no folder: every target counts as the only copy."))
    ] = False,
    session: SessionOption = None,
    project: ProjectOption = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> int:
    if (command is not None) + jsonl + rules != 1:
        raise UsageError(_("Give one of: a command in quotes, --jsonl, --rules."))
    control = control_of(home)
    scope = scope_of(control, session, project.absolute() if project else None if session else Path.cwd())
    warn_of_bad_settings(control, scope)
    judge = partial(try_command, control, scope, powershell=powershell, by_spelling=by_spelling)
    if rules:
        _list_rules(control, scope, json)
        return 0
    if command is None:
        return answer_lines(partial(_answer, judge))
    finding = judge(command)
    if json:
        print_json(_report(finding))
    elif finding:
        rule = finding.rule
        say(f"{finding.action}  {rule.id}")
        say(
            _(
                "`{command}` {does}. {instead}",
                command=finding.command,
                does=_(rule.does),
                instead=_(rule.instead),
            )
        )
        if finding.lost:
            say(_("Would be lost: {files}", files=some_of(finding.lost)))
    else:
        say("allow")
    return int(finding is not None)


def _report(finding: GuardFinding | None) -> dict[str, object]:
    if finding is None:
        return {"decision": "allow", "rule": None}
    return {
        "decision": "deny",
        "rule": finding.rule.id,
        "action": finding.action,
        "matched": finding.command,
        "reason": finding.rule.does,
        "instead": finding.rule.instead,
        "lost": finding.lost,
    }


def _answer(judge: Callable[[str], GuardFinding | None], number: int, line: str) -> Answer:
    command = _command_in(line)
    if command is None:
        problem = _('Line {number} is not a JSON object with a text as its "command".', number=number)
        return {"decision": "deny", "rule": None, "error": problem}
    return _report(judge(command))


def _command_in(line: str) -> str | None:
    try:
        command = jsonlib.loads(line)["command"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return command if isinstance(command, str) else None


def _list_rules(control: Control, scope: Scope, json: bool) -> None:
    rows = [(rule.id, action, _(rule.does), rule.instead) for rule, action in rule_actions(control, scope)]
    if json:
        print_json([dict(zip(("id", "action", "reason", "instead"), row, strict=True)) for row in rows])
    else:
        print_table((_("rule"), _("action"), _("stops a call that")), (row[:3] for row in rows))
