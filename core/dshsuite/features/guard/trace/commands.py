"""The simulated shell, to which the readers of bash and PowerShell report each simple command."""

import posixpath
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial

from dshsuite.features.guard.acts import Act
from dshsuite.features.guard.loss.git import GitLosses
from dshsuite.features.guard.options import Options
from dshsuite.features.guard.paths import slashed
from dshsuite.features.guard.programs import Language, program_named
from dshsuite.features.guard.syntax.bash import read_bash
from dshsuite.features.guard.syntax.shell import (
    LISTING,
    OUTPUT,
    PROCESSES,
    Command,
    TooLarge,
    bounded,
    items_in,
    markers_in,
)
from dshsuite.features.guard.trace.file_uses import follow_arguments, follow_redirects
from dshsuite.features.guard.trace.indirect import Unwrapped, commands_run_by
from dshsuite.features.guard.trace.scripts import ScriptFollower
from dshsuite.features.guard.trace.state import POSITIONAL, RECENT, ShellState
from dshsuite.features.guard.trace.task_runners import RUNNERS

MAX_COMMANDS = 5_000
MAX_NESTING = 16

_CHANGES_FOLDER = ("cd", "pushd", "popd", "set-location", "push-location", "pop-location")
_LANGUAGES: dict[str, Language] = {".py": "python", ".js": "javascript", ".ps1": "powershell"}


class SimulatedShell:
    """Records in its state what each command would do."""

    def __init__(self, state: ShellState) -> None:
        self._state = state
        self._git = GitLosses(state.losses)
        self._scripts = ScriptFollower(state, self.read, self.run)
        self._functions: dict[str, Callable[[str], str]] = {}
        self._at_end: dict[str, Callable[[], object]] = {}
        """Traps, and functions that nothing has called yet, as a later call to the same shell may."""
        self._printed = ""
        self._nesting = 0

    @property
    def variables(self) -> dict[str, str]:
        return self._state.variables

    def read(self, source: str, language: Language, stdin: str = "") -> str:
        """Follow a script, and return what it would print."""
        source = bounded(source).removeprefix("\ufeff").replace("\r\n", "\n")
        if self._nesting >= MAX_NESTING:
            raise TooLarge
        self._nesting += 1
        self._state.command = self._state.command or source
        outer, self._at_end = self._at_end, {}
        try:
            printed = self._read_as(language, source, stdin)
            while self._at_end:
                self._at_end.popitem()[1]()
            return printed
        finally:
            self._nesting -= 1
            self._at_end = outer

    def run(self, command: Command) -> str:
        state = self._state
        state.command_count += 1
        if state.command_count > MAX_COMMANDS:
            raise TooLarge
        redirects = [*(f"> {path}" for path in command.writes), *(f">> {path}" for path in command.appends)]
        shown = " ".join([*command.words, *redirects])
        state.command = shown or state.command
        is_piped = command.stdin and command.stdin == self._printed
        pipeline = [*state.pipeline[-RECENT:], command] if is_piped else [command]
        printed = command.stdin + "".join([state.content(path) for path in command.reads])
        if command.words:
            printed = self._program(command, printed)
        else:
            for path in command.reads:
                state.note("read", path)
        state.command = shown or state.command
        follow_redirects(state, pipeline, printed)
        state.pipeline, self._printed = pipeline, printed
        return printed

    def unparsed(self, script: str) -> None:
        state = self._state
        if not (state.is_guess or state.via):
            state.acts.append(Act("unclear", "syntax", script, state.cwd))

    def define(self, name: str, body: Callable[[str], str]) -> None:
        self._functions[name] = body
        if not self._state.via:
            self._at_end[name] = partial(self._call_function, name, None, "")

    def expand(self, pattern: str) -> list[str]:
        losses, path = self._state.losses, self._state.path(pattern)
        workspace = None if losses.is_computed(path) else losses.peek()
        start = "" if slashed(pattern).startswith(("/", "~")) else f"{self._state.cwd}/"
        matches = workspace.matches(path) if workspace else []
        return [match.removeprefix(start) for match in matches] or [pattern]

    def stash(self, content: str) -> str:
        path = f"/dev/fd/{len(self._state.files) + 10}"
        self._state.files[path] = content
        return path

    def subshell(self) -> AbstractContextManager[None]:
        return self._state.subshell()

    def _read_as(self, language: Language, source: str, stdin: str) -> str:
        if language == "bash":
            return read_bash(source, self, stdin)
        if language == "powershell":
            from dshsuite.features.guard.syntax.powershell import read_powershell

            return read_powershell(source, self, stdin)
        self._scripts.code(source, language, stdin)
        return OUTPUT + markers_in(stdin)

    def _program(self, command: Command, stdin: str) -> str:
        state, (first, *arguments) = self._state, command.words
        if first in self._functions:
            return self._call_function(first, arguments, stdin)
        name, program = program_named(first, powershell=command.powershell)
        if program.language and program.language != "sql":
            return self._scripts.interpreter(name, program, command, stdin)
        language = _LANGUAGES.get(posixpath.splitext(first)[1])
        if (language or "/" in slashed(first)) and not program.names:
            with state.subshell():
                self._scripts.file(command.words, language, stdin)

        arguments[:0] = _piped_arguments(name, stdin)
        unwrapped = commands_run_by(
            name, program, arguments, stdin, partial(state.losses.listing, cwd=state.cwd)
        )
        act = state.note("run", name, unwrapped.own)
        self._follow_builtin(name, unwrapped.own, stdin)
        printed = follow_arguments(state, act, program, command, stdin)
        if unwrapped.inner:
            return self._run_inner(unwrapped, command, stdin)
        if name == "git":
            writes_file = any(not path.startswith("/dev/") for path in command.writes)
            act.loss = self._git.of(arguments, program.valued, state.cwd, writes_file=writes_file)
        elif name == "patch" and stdin and unwrapped.own.has(("-R", "--reverse")):
            flags = unwrapped.own.flags.keys() & {"-R", "--reverse", "--dry-run"}
            act.loss = self._git.of(["apply", *flags], (), state.cwd, writes_file=False)
        elif program.language == "sql":
            self._scripts.database_client(name, program, unwrapped.own, command, stdin)
        elif name in RUNNERS:
            self._scripts.task_runner(name, unwrapped.own)
        return printed

    def _run_inner(self, unwrapped: Unwrapped, command: Command, stdin: str) -> str:
        losses = self._state.losses
        was_elsewhere = losses.is_elsewhere
        losses.is_elsewhere |= unwrapped.is_elsewhere
        printed = [
            self.run(Command(each, stdin, reads=command.reads, powershell=command.powershell))
            if isinstance(each, list)
            else self.read(each.source, each.language, stdin)
            for each in unwrapped.inner
        ]
        losses.is_elsewhere = was_elsewhere
        return "".join(printed)

    def _call_function(self, name: str, arguments: Sequence[str] | None, stdin: str) -> str:
        """Read a function's body. It is undefined meanwhile, so that a recursive one ends."""
        self._at_end.pop(name, None)
        body, outer = self._functions.pop(name), self._take_arguments()
        if arguments is not None:
            self._state.set_arguments(arguments)
        printed = body(stdin)
        self._take_arguments()
        self.variables.update(outer)
        self._functions[name] = body
        return printed

    def _take_arguments(self) -> dict[str, str]:
        """Unset `$1` to `$9` and `$@`, and return what they were."""
        return {name: self.variables.pop(name) for name in POSITIONAL if name in self.variables}

    def _follow_builtin(self, name: str, options: Options, stdin: str) -> None:
        """Follow the commands that change the shell itself."""
        if name in _CHANGES_FOLDER:
            self._state.change_folder(name, options.operands[0] if options.operands else "~")
        elif name in ("read", "mapfile", "readarray"):
            items = items_in(stdin)
            self.variables.update(dict.fromkeys(options.operands, items[0] if len(items) == 1 else LISTING))
        elif name == "trap" and options.operands:
            self._at_end[f"trap {options.operands[0]}"] = partial(self.read, options.operands[0], "bash")


def _piped_arguments(name: str, stdin: str) -> list[str]:
    """The arguments that a cmdlet takes from its input."""
    if name in ("remove-item", "move-item") and stdin:
        return items_in(stdin)
    return [PROCESSES] if name == "stop-process" and PROCESSES in stdin else []
