"""Follows the code that interpreters, database clients and task runners are given, inline or on disk."""

import base64
import posixpath
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from dshsuite.features.guard.acts import Loss
from dshsuite.features.guard.options import Options, parse_options
from dshsuite.features.guard.programs import Language, Program, program_named
from dshsuite.features.guard.syntax.inline import Code
from dshsuite.features.guard.syntax.shell import (
    DECODED,
    DOWNLOAD,
    LISTING,
    OUTPUT,
    Command,
    TooLarge,
    markers_in,
)
from dshsuite.features.guard.trace.code_calls import files_used, scripts_run
from dshsuite.features.guard.trace.file_uses import note_replacement
from dshsuite.features.guard.trace.state import STDIN, ShellState
from dshsuite.features.guard.trace.task_runners import tasks_of

_FRAMEWORK_SCRIPTS = ("manage.py", "artisan", "console")
_JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts")
_FILE_DATABASES = ("sqlite", "sqlite3", "duckdb")
_SQL_INCLUDE = re.compile(r"(?:^|;)\s*(?:\.read|\\i|source) +([^\s;]+)")


class ScriptFollower:
    def __init__(
        self, state: ShellState, read: Callable[[str, Language, str], str], run: Callable[[Command], str]
    ) -> None:
        """`read` follows a script with its input, and `run` a simple command. Both return its output."""
        self._state = state
        self._read = read
        self._run = run
        self._running: set[str] = set()
        """The scripts on disk that are being read, so that one which runs itself ends."""

    def interpreter(self, name: str, program: Program, command: Command, stdin: str) -> str:
        state, language, arguments = self._state, program.language, command.words[1:]
        assert language
        options = parse_options(arguments, program.valued, long_only=program.long_only, operands=0)
        launched = _launched_program(language, options, arguments)
        if launched:
            if language == "python":
                self._module(launched, stdin)
            return self._run(Command(launched, stdin))
        options.operands = list(options.rest)
        state.note("run", name, options)
        source, rest = _source_of(program, options, stdin)
        state.note_suite_mentions(rest)
        for path in rest if options.has(["-i"]) and language == "script" else ():
            state.note("write", path)
        if name in ("source", "."):
            return self.file(rest, "bash", stdin) if source is None else self._read(source, "bash", stdin)
        with state.subshell():
            if source is None:
                only_checks = options.flags.keys() & {"-n", "--check"} and language != "script"
                return "" if only_checks else self.file(rest, language, stdin)
            if source == stdin:
                self._input_files(command, language)
                state.command += "" if language in ("bash", "powershell") else f" {source}"
            state.variables |= {str(at): word for at, word in enumerate(rest)} | {"@": " ".join(rest[1:])}
            return self._read(source, language, stdin)

    def database_client(
        self, name: str, program: Program, options: Options, command: Command, stdin: str
    ) -> None:
        """Follow the statements in a client's arguments, its input and the files that it is given."""
        state = self._state
        if name in _FILE_DATABASES and options.operands:
            database = options.operands[0]
            if database == ":memory:" or state.place.is_temporary(state.path(database)):
                return
        values = (value for values in options.flags.values() for value in values)
        statements = ";".join([*values, *options.operands, stdin])
        state.command = f"{state.command} {stdin.replace(LISTING, '')}".rstrip()
        self._read(statements, "sql", "")
        for path in (*options.values(program.script), *_SQL_INCLUDE.findall(statements)):
            with state.subshell():
                self.file([path], "sql", "")
        self._input_files(command, "sql")

    def task_runner(self, name: str, options: Options) -> None:
        state = self._state
        words = options.operands[1:] if options.operands[:1] == ["run"] else options.operands
        if name in ("bun", "deno") and words and words[0].endswith(_JAVASCRIPT):
            with state.subshell():
                self.file(words, "javascript", "")
        workspace = state.losses.look()
        for folder, script in tasks_of(name, options, state.path, workspace.script) if workspace else ():
            with state.subshell():
                state.variables["PWD"] = folder
                self._from_disk(f"{folder} {script}", script, "bash")

    def file(self, words: Sequence[str], language: Language | None, stdin: str) -> str:
        """Follow the script that `words` name first, whether this call wrote it or it is on disk."""
        state = self._state
        path = state.path(words[0])
        state.set_arguments(words[1:])
        state.variables |= {"0": path, "BASH_SOURCE": path, "PSSCRIPTROOT": posixpath.dirname(path)}
        written = state.files.get(path)
        if written is not None:
            return self._read(written, language or _language_of(written), stdin)
        workspace = None if state.losses.is_computed(path) else state.losses.look()
        source = workspace.script(path) if workspace else ""
        self._from_disk(path, source, language or _language_of(source))
        return OUTPUT + markers_in(stdin)

    def code(self, source: str, language: Language, stdin: str) -> None:
        """Follow code in a language that is searched for known calls instead of parsed."""
        state, code = self._state, Code(source, language)
        if language == "sql":
            state.note("sql", code.skeleton)
            return
        act = state.note("code", code.skeleton + (f"\nstdin = ({DOWNLOAD!r})" if DOWNLOAD in stdin else ""))
        act.loss = Loss() if state.via else None
        for kind, spelled in files_used(code):
            path = spelled.replace("$DSH_HOME", state.place.dsh_home)
            if kind == "replace":
                note_replacement(state, path)
            elif kind == "remove":
                removal = state.losses.remove(state.path(path), recursive=True)
                act.loss = (act.loss or Loss()) + removal + Loss(rule="delete/only-copy")
            state.note("write" if kind == "replace" else kind, path)
        was_guess, state.is_guess = state.is_guess, True
        for script in scripts_run(code, source, language):
            self._read(script.source, script.language, "")
        state.is_guess = was_guess

    def _module(self, words: Sequence[str], stdin: str) -> None:
        """Follow the module that `python -m` would find in the working folder."""
        stem = words[0].replace(".", "/")
        for path in (f"{stem}.py", f"{stem}/__main__.py"):
            with self._state.subshell():
                self.file([path, *words[1:]], "python", stdin)

    def _input_files(self, command: Command, language: Language) -> None:
        """Follow the files that come by a redirect or from `cat`. They lie here, wherever it runs."""
        state = self._state
        piped = [each.words for each in state.pipeline if command.stdin]
        concatenated = [word for words in piped if words[:1] == ["cat"] for word in words[1:]]
        for path in map(state.path, (*command.reads, *concatenated)):
            workspace = None if path in state.files else state.losses.look_here()
            self._from_disk(path, workspace.script(path) if workspace else "", language)

    def _from_disk(self, key: str, source: str, language: Language) -> None:
        """What cannot be followed in a project's script is let through, as the model could not reword it."""
        state, losses = self._state, self._state.losses
        if not source or key in self._running:
            return
        outer, count = (
            (state.via, state.command, losses.is_in_script, losses.is_elsewhere),
            state.command_count,
        )
        state.via, losses.is_in_script = state.via or state.command, True
        self._running.add(key)
        with suppress(TooLarge, RecursionError):
            self._read(source, language, "")
        self._running.remove(key)
        state.via, state.command, losses.is_in_script, losses.is_elsewhere = outer
        if not state.via:
            state.command_count = count


def _launched_program(language: Language, options: Options, arguments: Sequence[str]) -> list[str]:
    """The command that an interpreter only starts: a module of Python, or a framework's known script."""
    module = options.values(["-m"])
    if module and language == "python":
        start = next(at for at, word in enumerate(arguments) if word.endswith(module[0]))
        return [module[0], *arguments[start + 1 :]]
    script = posixpath.basename(options.rest[0]) if options.rest else ""
    return [script, *options.rest[1:]] if script in _FRAMEWORK_SCRIPTS else []


def _source_of(program: Program, options: Options, stdin: str) -> tuple[str | None, Sequence[str]]:
    """The code that an interpreter would run, and its arguments. None where the first of those names it."""
    rest = options.rest
    if program.language == "powershell":
        encoded = options.values(["-encodedcommand", "-ec"])
        if encoded:
            return _decoded(encoded[0]), ()
        if rest and rest[0] not in STDIN and not rest[0].lower().endswith(".ps1"):
            return " ".join(rest), ()
    elif options.has(program.code):
        given = options.values(program.code)
        return ("\n".join(given), rest) if given else ("".join(rest[:1]), rest[1:])
    if not rest or rest[0] in STDIN or (program.language == "bash" and options.has(["-s"])):
        return stdin, ("", *rest)
    return None, rest


def _language_of(script: str) -> Language:
    """The language that the first line names. An unknown one is only searched for known calls."""
    interpreter = re.match(r"#! *(?:\S*/env +(?:-S +)?)?(\S+)", script)
    if interpreter is None:
        return "bash"
    return program_named(interpreter[1], powershell=False)[1].language or "script"


def _decoded(script: str) -> str:
    with suppress(ValueError):
        return base64.b64decode(script).decode("utf-16-le")
    return DECODED
