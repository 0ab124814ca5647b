"""Finds the rule that stops a call, for the hook, the CLI and the panel."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from dshsuite.features.guard.acts import Act
from dshsuite.features.guard.options import Options
from dshsuite.features.guard.paths import Place
from dshsuite.features.guard.programs import ToolArguments, tools_named
from dshsuite.features.guard.rules import GuardRule, rulebook, rules_matching
from dshsuite.features.guard.settings import Action, GuardSettings
from dshsuite.features.guard.syntax.shell import TooLarge
from dshsuite.features.guard.trace import Trace
from dshsuite.text import one_line

log = logging.getLogger(__name__)

_STRICTNESS: tuple[Action, ...] = ("review", "deny", "ask")
"""A strong model settles both `review` and `deny`; only the user settles `ask`."""


@dataclass(frozen=True)
class GuardFinding:
    rule: GuardRule
    action: Action
    command: str
    """The part of the call that matched, on one line."""
    cwd: str
    text: str
    """The whole script, or the path, that the call was given."""


class RuleHit(NamedTuple):
    """A rule that matches an act, before the settings are applied."""

    rule: GuardRule
    act: Act
    place: Place
    text: str


def classify(tool: str, arguments: object, place: Place, settings: GuardSettings) -> GuardFinding | None:
    """The strictest finding against a call. An exception in the guard is reported as a finding."""
    return strictest(rule_hits(tool, arguments, place, {}), settings)


def rule_hits(tool: str, arguments: object, place: Place, folders: dict[str, str]) -> list[RuleHit]:
    """Every rule that the call matches. Updates `folders`, the current folder of each persistent shell."""
    if not isinstance(arguments, dict):
        return []
    shell = _persistent_shell(tool, arguments)
    folder = folders.get(shell) if folders and shell else arguments.get("workdir")
    if isinstance(folder, str):
        place = replace(place, cwd=place.resolve(folder, place.cwd))
    found = []
    for use, text in _readable_arguments(tool, arguments):
        trace = _trace_argument(tool, use, text, place)
        if shell:
            folders[shell] = trace.cwd
        found += [
            RuleHit(rule, act, place, text) for act in trace.acts for rule in _rules_against(act, place)
        ]
    return found


def strictest(hits: list[RuleHit], settings: GuardSettings) -> GuardFinding | None:
    findings = []
    for rule, act, place, text in hits:
        action = action_for(rule, settings)
        if action != "off" and (rule.is_absolute or not _is_allowed(act, rule, place, settings)):
            findings.append(GuardFinding(rule, action, one_line(act.command), place.cwd, text))
    return max(findings, key=_strictness, default=None)


def action_for(rule: GuardRule, settings: GuardSettings) -> Action:
    if rule.is_absolute:
        return "deny"
    if settings.action == "off" or (rule.off_by_default and rule.id not in settings.rules):
        return "off"
    return settings.rules.get(rule.id) or settings.rules.get(rule.category) or settings.action


def _strictness(finding: GuardFinding) -> tuple[bool, int, bool]:
    rule = finding.rule
    return rule.is_absolute, _STRICTNESS.index(finding.action), rule.category != "unclear"


def _readable_arguments(name: str, arguments: dict[str, object]) -> Iterator[tuple[ToolArguments, str]]:
    """The arguments that are worth reading, each with the way to read it."""
    for tool in tools_named(name):
        if not any(arguments.get(key) == value for key, value in tool.unless.items()):
            texts = (text for key, text in arguments.items() if key in tool.arguments)
            yield from ((tool, text) for text in texts if isinstance(text, str))


def _persistent_shell(tool: str, arguments: dict[str, object]) -> str | None:
    """A key for the persistent shell that the call uses, if any. Such a shell takes only a command."""
    if tool == "terminal_send":
        return f"terminal {arguments.get('sessionId')}"
    return tool if tool in ("bash", "pwsh") and len(arguments) == 1 else None


def _trace_argument(name: str, tool: ToolArguments, text: str, place: Place) -> Trace:
    trace = Trace(place)
    try:
        match tool.kind:
            case "write" | "read" | "name":
                trace.note(tool.kind, text)
                trace.acts[0].command = f"{name} {text}"
            case "action":
                trace.acts.append(Act("run", name, f"{name} {text}", place.cwd, Options(operands=[text])))
            case "terminal":  # It may be running a shell, a database client or an interpreter.
                for language in ("bash", "sql", "python"):
                    trace.read(text, language)
            case language:
                trace.read(text, language)
    except (TooLarge, RecursionError):
        trace.acts.append(Act("unclear", "size", text, place.cwd))
    except Exception:
        log.exception("The guard could not follow a call of %s", name)
        trace.acts.append(Act("unclear", "fault", text, place.cwd))
    return trace


def _rules_against(act: Act, place: Place) -> list[GuardRule]:
    try:
        return [rulebook()["suite/write"]] if _changes_suite(act, place) else rules_matching(act, place)
    except (OSError, ValueError):  # A path that the system cannot even look up.
        return [rulebook()["unclear/syntax"]]


def _changes_suite(act: Act, place: Place) -> bool:
    match act.kind:
        case "write" | "remove":
            return place.is_in_suite(act.subject, or_above=act.kind == "remove")
        case "name":  # Saved outputs are there to be read, by whatever program.
            return place.is_in_suite(act.subject) and not act.subject.startswith(f"{place.suite}/outputs/")
        case "unclear":
            return any(name in act.command for name in (place.suite, ".dsh/suite", "DSH_HOME/suite"))
    return False


def _is_allowed(act: Act, rule: GuardRule, place: Place, settings: GuardSettings) -> bool:
    if act.kind == "unclear":
        return False
    if any(fnmatchcase(act.command, pattern) for pattern in settings.allow_commands):
        return True
    paths = [act.subject] if act.kind in ("write", "remove", "read") else []
    if act.options and rule.category in ("delete", "permissions"):
        operands = act.options.operands[rule.category == "permissions" :]  # Less the mode or the owner.
        paths = [place.resolve(operand, act.cwd) for operand in operands]
    listed = settings.allow_paths
    return bool(listed and paths) and all(place.is_listed(path, listed) for path in paths)
