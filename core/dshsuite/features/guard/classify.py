"""Finds the rule that stops a call, for the hook, the CLI and the panel."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from dshsuite.features.guard.acts import FILE_ACTS, Act, LostFile
from dshsuite.features.guard.loss.ownership import Ownership
from dshsuite.features.guard.options import Options
from dshsuite.features.guard.paths import Place
from dshsuite.features.guard.programs import ToolArguments, tools_named
from dshsuite.features.guard.rules import GuardRule, rulebook, rules_matching
from dshsuite.features.guard.settings import Action, GuardSettings
from dshsuite.features.guard.state.workspace import Workspace
from dshsuite.features.guard.syntax.shell import TooLarge
from dshsuite.features.guard.trace.commands import SimulatedShell
from dshsuite.features.guard.trace.state import ShellState
from dshsuite.text import one_line

log = logging.getLogger(__name__)

LOOK_SECONDS = 5
"""How long to wait for a look at the disk, which a slow mount or a pipe in `.git` can hold up."""

_STRICTNESS: tuple[Action, ...] = ("review", "deny", "ask")
"""A review can settle both `review` and `deny`; only the user settles `ask`."""


@dataclass(frozen=True)
class GuardFinding:
    rule: GuardRule
    action: Action
    command: str
    """The part of the call that matched, on one line."""
    cwd: str
    text: str
    """The whole script, or the path, that the call was given."""
    lost: tuple[str, ...] = ()
    """The user's files that would be destroyed, from the project on."""
    unsaved: tuple[str, ...] = ()
    """Those of them that are certain to go, and that no checkpoint holds."""


class RuleHit(NamedTuple):
    """A rule that matches an act, before the settings are applied."""

    rule: GuardRule
    act: Act
    place: Place
    text: str


@dataclass
class CallReading:
    """What a call would do."""

    hits: list[RuleHit] = field(default_factory=list)
    folders: dict[str, str] = field(default_factory=dict)
    """The current folder of each persistent shell after the call."""
    created: set[str] = field(default_factory=set)
    wants_disk: bool = False
    """A look at the disk would tell more."""

    @property
    def files_at_risk(self) -> tuple[LostFile, ...]:
        return tuple({file for hit in self.hits if hit.act.loss for file in hit.act.loss.files})


@dataclass(frozen=True)
class GuardedCall:
    tool: str
    arguments: object
    place: Place
    folders: dict[str, str] = field(default_factory=dict)
    """The current folder of each persistent shell."""

    def read(self, workspace: Workspace | None = None) -> CallReading:
        """Follow the call. Without a workspace it is judged by its spelling."""
        reading, place = CallReading(folders=dict(self.folders)), self.place
        if not isinstance(self.arguments, dict):
            return reading
        shell = _persistent_shell(self.tool, self.arguments)
        folder = self.folders.get(shell) if shell else self.arguments.get("workdir")
        if isinstance(folder, str):
            place = replace(place, cwd=place.resolve(folder, place.cwd))
        for use, text in _readable_arguments(self.tool, self.arguments):
            trace = _trace_argument(self.tool, use, text, place, workspace)
            if shell:
                reading.folders[shell] = trace.cwd
            reading.created |= trace.losses.created
            reading.wants_disk |= trace.losses.wants_disk
            reading.hits += [
                RuleHit(rule, act, place, text) for act in trace.acts for rule in _rules_against(act, place)
            ]
        return reading

    def look(self) -> Future[CallReading | None]:
        """Read the call against the disk, in a thread that cannot hold up the process. None if that fails."""
        future: Future[CallReading | None] = Future()
        future.set_running_or_notify_cancel()
        threading.Thread(target=lambda: future.set_result(self._read_on_disk()), daemon=True).start()
        return future

    def without_disk(self, by_spelling: CallReading) -> CallReading:
        """The reading to go by when the look has failed or taken too long."""
        text = next(iter(_readable_arguments(self.tool, self.arguments)))[1]
        hit = RuleHit(rulebook()["unclear/state"], Act("run", "", text, self.place.cwd), self.place, text)
        return replace(by_spelling, hits=[*by_spelling.hits, hit])

    def _read_on_disk(self) -> CallReading | None:
        try:
            with closing(Workspace(self.place)) as workspace:
                return self.read(workspace)
        except Exception:  # A damaged repository raises errors of many kinds.
            log.info("The guard could not read the state of %s", self.place.project, exc_info=True)
            return None


def classify(
    call: GuardedCall,
    settings: GuardSettings,
    *,
    by_spelling: bool = False,
    whose: Callable[[tuple[LostFile, ...]], Ownership | None] = lambda _files: None,
) -> GuardFinding | None:
    """The strictest finding against a call. Unless `whose` knows better, all work is the user's."""
    reading = call.read()
    if reading.wants_disk and not by_spelling:
        try:
            reading = call.look().result(LOOK_SECONDS) or call.without_disk(reading)
        except TimeoutError:
            reading = call.without_disk(reading)
    at_risk = reading.files_at_risk
    return strictest(reading.hits, settings, whose(at_risk) if at_risk else None)


def strictest(
    hits: list[RuleHit], settings: GuardSettings, ownership: Ownership | None = None
) -> GuardFinding | None:
    """Without `ownership`, nothing is known about checkpoints, so no file counts as unsaved."""
    findings = (_finding_for(hit, settings, ownership) for hit in hits)
    return max(filter(None, findings), key=_strictness, default=None)


def _finding_for(hit: RuleHit, settings: GuardSettings, ownership: Ownership | None) -> GuardFinding | None:
    rule, act, place, text = hit
    action = action_for(rule, settings)
    if action == "off" or (not rule.is_absolute and _is_allowed(act, rule, place, settings)):
        return None
    command = one_line(act.command if act.via in ("", act.command) else f"{act.via} → {act.command}")
    loss = act.loss
    if not (loss and rule.needs_loss):
        return GuardFinding(rule, action, command, place.cwd, text)

    def counts(file: LostFile) -> bool:
        is_listed = settings.allow_paths and place.is_listed(file.path, settings.allow_paths)
        return not (is_listed or (ownership and file.path in ownership.made))

    lost = list(filter(counts, dict.fromkeys(loss.files)))
    if loss.is_known and not (lost or loss.has_commits):
        return None
    unsaved = [file for file in lost if ownership and loss.is_certain and file.path not in ownership.saved]
    names = (tuple(place.shorten(file.path) for file in files) for files in (lost, unsaved))
    return GuardFinding(rule, "ask" if unsaved else action, command, place.cwd, text, *names)


def action_for(rule: GuardRule, settings: GuardSettings) -> Action:
    if rule.is_absolute:
        return "deny"
    if settings.action == "off" or (rule.off_by_default and rule.id not in settings.rules):
        return "off"
    return settings.rules.get(rule.id) or settings.rules.get(rule.category) or settings.action


def _strictness(finding: GuardFinding) -> tuple[bool, bool, int, bool]:
    rule = finding.rule
    return (
        rule.is_absolute,
        bool(finding.unsaved),
        _STRICTNESS.index(finding.action),
        rule.category != "unclear",
    )


def _readable_arguments(name: str, arguments: object) -> Iterator[tuple[ToolArguments, str]]:
    """The arguments that are worth reading, each with the way to read it."""
    if not isinstance(arguments, dict):
        return
    for tool in tools_named(name):
        if not any(arguments.get(key) == value for key, value in tool.unless.items()):
            texts = (text for key, text in arguments.items() if key in tool.arguments)
            yield from ((tool, text) for text in texts if isinstance(text, str))


def _persistent_shell(tool: str, arguments: dict[str, object]) -> str | None:
    """A key for the persistent shell that the call uses, if any. Such a shell takes only a command."""
    if tool == "terminal_send":
        return f"terminal {arguments.get('sessionId')}"
    return tool if tool in ("bash", "pwsh") and len(arguments) == 1 else None


def _trace_argument(
    name: str, tool: ToolArguments, text: str, place: Place, workspace: Workspace | None
) -> ShellState:
    """An exception in the guard becomes an act, or with a workspace is left to the caller."""
    trace = ShellState(place, workspace)
    shell = SimulatedShell(trace)
    try:
        match tool.kind:
            case "write" | "read" | "name":
                trace.note(tool.kind, text)
                trace.acts[0].command = f"{name} {text}"
                if tool.kind == "write" and name != "edit":
                    trace.losses.create(trace.acts[0].subject)
            case "action":
                trace.acts.append(Act("run", name, f"{name} {text}", place.cwd, Options(operands=[text])))
            case "terminal":  # It may be running a shell, a database client or an interpreter.
                for language in ("bash", "sql", "python"):
                    shell.read(text, language)
            case language:
                shell.read(text, language)
    except (TooLarge, RecursionError):
        trace.acts.append(Act("unclear", "size", text, place.cwd))
    except Exception:
        if workspace:
            raise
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
    commands = filter(None, (act.command, act.via))
    if any(fnmatchcase(command, pattern) for command in commands for pattern in settings.allow_commands):
        return True
    paths = [act.subject] if act.kind in FILE_ACTS else []
    if act.options and rule.category in ("delete", "permissions"):
        operands = act.options.operands[rule.category == "permissions" :]  # Less the mode or the owner.
        paths = [place.resolve(operand, act.cwd) for operand in operands]
    listed = settings.allow_paths
    return bool(listed and paths) and all(place.is_listed(path, listed) for path in paths)
