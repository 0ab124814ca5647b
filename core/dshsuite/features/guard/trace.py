"""Follows a script through wrappers, pipes and interpreters, and lists what it would do. Nothing is run."""

import base64
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from dshsuite.features.guard.acts import Act, Kind, files_of
from dshsuite.features.guard.indirect import commands_run_by
from dshsuite.features.guard.options import Options, parse_options
from dshsuite.features.guard.paths import Place, slashed
from dshsuite.features.guard.printing import printed_by
from dshsuite.features.guard.programs import Language, Program, call_pattern, program_named
from dshsuite.features.guard.syntax.bash import read_bash
from dshsuite.features.guard.syntax.inline import Code
from dshsuite.features.guard.syntax.shell import (
    DECODED,
    DOWNLOAD,
    LISTING,
    OUTPUT,
    Command,
    TooLarge,
    bounded,
    markers_in,
)

MAX_COMMANDS = 5_000
MAX_NESTING = 16
MAX_PATH = 4_096

_STDIN = ("-", "/dev/stdin")
_CHANGES_FOLDER = ("cd", "pushd", "popd", "set-location", "push-location", "pop-location")


class Trace:
    """A simulated shell that records the acts of the commands that the readers report."""

    def __init__(self, place: Place) -> None:
        self.acts: list[Act] = []
        self.variables = {
            "HOME": place.user_home,
            "USERPROFILE": place.user_home,
            "DSH_HOME": place.dsh_home,
            "PWD": place.cwd,
            "SHELL": "sh",
        }
        self._place = place
        self._files: dict[str, str] = {}
        """What the script itself has put into files, which it may go on to run."""
        self._command = ""
        self._commands = self._nesting = 0
        self._is_guess = False

    @property
    def cwd(self) -> str:
        return self.variables["PWD"]

    def read(self, source: str, language: Language, stdin: str = "") -> str:
        """Follow a script, and return what it would print."""
        source = bounded(source).removeprefix("\ufeff").replace("\r\n", "\n")
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise TooLarge
        self._command = self._command or source
        try:
            if language == "bash":
                return read_bash(source, self, stdin)
            if language == "powershell":
                from dshsuite.features.guard.syntax.powershell import read_powershell

                return read_powershell(source, self, stdin)
            self._inline(source, language, stdin)
            return OUTPUT + markers_in(stdin)
        finally:
            self._nesting -= 1

    def note(self, kind: Kind, subject: str, options: Options | None = None) -> None:
        if kind in ("write", "remove", "read", "name"):
            subject = bounded(self._path(subject), MAX_PATH)
        self.acts.append(Act(kind, subject, self._command or subject, self.cwd, options))

    def unparsed(self, script: str) -> None:
        if not self._is_guess:
            self.acts.append(Act("unclear", "syntax", script, self.cwd))

    def stash(self, content: str) -> str:
        path = f"/dev/fd/{len(self._files) + 10}"
        self._files[path] = content
        return path

    @contextmanager
    def subshell(self) -> Iterator[None]:
        outer = dict(self.variables)
        yield
        self.variables = outer

    def run(self, command: Command) -> str:
        self._commands += 1
        if self._commands > MAX_COMMANDS:
            raise TooLarge
        shown = " ".join([*command.words, *(f"> {path}" for path in command.writes)])
        self._command = shown or self._command
        stdin = command.stdin + "".join([self._content(path) for path in command.reads])
        if command.words:
            printed = self._program(command, stdin)
        else:
            printed = stdin
            for path in command.reads:
                self.note("read", path)
        self._command = shown or self._command
        for path in command.writes:
            self._write(path, printed)
        return printed

    def _program(self, command: Command, stdin: str) -> str:
        first, *arguments = command.words
        name, program = program_named(first, powershell=command.powershell)
        if name == "remove-item" and stdin:
            arguments.append(LISTING)
        script = self._files.get(self._path(first)) if "/" in slashed(first) else None
        if script:
            self.read(script, "powershell" if command.powershell else _language_of(script))
        if program.language and program.language != "sql":
            return self._interpreter(name, program, arguments, stdin)

        options = parse_options(arguments, program.valued, long_only=program.long_only)
        own, inner = commands_run_by(name, program, arguments, options, stdin)
        self.note("run", name, own)
        if name in _CHANGES_FOLDER:
            self._change_folder(name, own.operands[0] if own.operands else "~")
        elif name in ("read", "mapfile", "readarray"):
            self.variables |= dict.fromkeys(own.operands, LISTING + markers_in(stdin))
        printed = self._use_files(name, program, own, command.reads, stdin)
        if program.language == "sql":
            values = (value for values in own.flags.values() for value in values)
            self._command = f"{self._command} {stdin}".rstrip()
            self.read(";".join([*values, *own.operands, stdin]), "sql")
        if not inner:
            return printed
        return "".join(
            [
                self.run(Command(each, stdin, reads=command.reads, powershell=command.powershell))
                if isinstance(each, list)
                else self.read(each.source, each.language, stdin)
                for each in inner
            ]
        )

    def _change_folder(self, name: str, target: str) -> None:
        """Follow `cd`, `pushd` or `popd`. The state is kept in variables, so a subshell restores it."""
        here, known = self.cwd, self.variables
        if name.startswith("push"):
            known["DIRSTACK"] = bounded(f"{here}\n{known.get('DIRSTACK', '')}")
        if name.startswith("pop"):
            target, _, known["DIRSTACK"] = known.get("DIRSTACK", "").partition("\n")
        elif target == "-":
            target = known.get("OLDPWD", "$OLDPWD")
        known["PWD"], known["OLDPWD"] = self._path(target), here

    def _use_files(self, name: str, program: Program, options: Options, reads: list[str], stdin: str) -> str:
        """Note the files of a program, and return what it would print."""
        files = list(files_of(name, program, options))
        if program.read and not options.has(program.read.unless):
            files += [("read", path) for path in reads]
        content = "".join([self._content(path) for kind, path in files if kind == "read"])
        printed = printed_by(name, program, options, stdin + content, self.cwd, self._place.suite)
        for kind, path in files:
            if kind == "write":
                self._write(path, printed)
            else:
                self.note(kind, path)
        if printed == DOWNLOAD:
            for address in options.operands:  # It may be saved under the name that it has on the server.
                self._files[self._path(address.partition("?")[0].rpartition("/")[2])] = DOWNLOAD
        if not program.only_reads and not program.read:
            self._note_suite_mentions(
                [*options.operands, *(each for values in options.flags.values() for each in values)]
            )
        return printed

    def _interpreter(self, name: str, program: Program, arguments: Sequence[str], stdin: str) -> str:
        assert program.language
        options = parse_options(arguments, program.valued, long_only=program.long_only, operands=0)
        module = options.values(["-m"])
        if module and program.language == "python":
            start = next(at for at, word in enumerate(arguments) if word.endswith(module[0]))
            return self.run(Command([module[0], *arguments[start + 1 :]], stdin))
        options.operands = list(options.rest)
        self.note("run", name, options)
        source, rest = self._source_of(program, options, stdin)
        self._note_suite_mentions(rest)
        if options.has(["-i"]) and program.language == "script":
            for path in rest:
                self.note("write", path)
        if name in ("source", "."):
            return self.read(source, "bash", stdin)
        if source == stdin and program.language not in ("bash", "powershell"):
            self._command += f" {source}"
        with self.subshell():
            self.variables |= {str(at): word for at, word in enumerate(rest)} | {"@": " ".join(rest[1:])}
            return self.read(source, program.language, stdin)

    def _source_of(self, program: Program, options: Options, stdin: str) -> tuple[str, Sequence[str]]:
        """The code that an interpreter would run, as far as it is known, and the arguments of that code."""
        rest = options.rest
        if program.language == "powershell":
            encoded = options.values(["-encodedcommand", "-ec"])
            if encoded:
                return _decoded(encoded[0]), ()
            if rest and rest[0] not in _STDIN and not rest[0].lower().endswith(".ps1"):
                return " ".join(rest), ()
        elif options.has(program.code):
            given = options.values(program.code)
            return ("\n".join(given), rest) if given else ("".join(rest[:1]), rest[1:])
        if not rest or rest[0] in _STDIN or (program.language == "bash" and options.has(["-s"])):
            return stdin, ("", *rest)
        return self._files.get(self._path(rest[0]), ""), rest

    def _inline(self, source: str, language: Language, stdin: str) -> None:
        code = Code(source, language)
        if language == "sql":
            self.note("sql", code.skeleton)
            return
        self.note("code", code.skeleton + (f"\nstdin = ({DOWNLOAD!r})" if DOWNLOAD in stdin else ""))
        kinds: tuple[Kind, ...] = ("write", "remove", "read")
        for kind in kinds:
            for parts in code.strings_of(call_pattern(kind)):
                self.note(kind, self._joined_path(parts))
        for *parts, mode in code.strings_of(call_pattern("open")):
            if parts and re.fullmatch(r"[rbt]*[wax+>][bt+>]*", mode):
                self.note("write", self._joined_path(parts))
        for statements in code.strings_of(call_pattern("query")):
            self.read(statements[0], "sql")
        # A string may be only a piece of a command, so a syntax error in it means nothing.
        was_guess, self._is_guess = self._is_guess, True
        for words in code.strings_of(call_pattern(f"spawn-{language}")):
            self.read(" ".join([words[0], *map(shlex.quote, words[1:])]), "bash")
        self._is_guess = was_guess

    def _joined_path(self, parts: list[str]) -> str:
        roots = {"HOME": self._place.user_home, "DSH_HOME": self._place.dsh_home}
        return "/".join([roots.get(parts[0], parts[0]), *parts[1:]])

    def _note_suite_mentions(self, words: Sequence[str]) -> None:
        """Note the arguments that could be paths in our own folder."""
        is_near = "suite" in self.cwd.casefold().split("/")
        for word in words:
            if (is_near or "suite" in word.casefold()) and len(word) < MAX_PATH // 2:
                self.note("name", word)

    def _write(self, path: str, content: str) -> None:
        if path not in ("/dev/null", "$null", *_STDIN):
            self.note("write", path)
            path = self._path(path)
            self._files[path] = bounded(self._files.get(path, "") + content)

    def _content(self, path: str) -> str:
        return self._files.get(self._path(path), LISTING)

    def _path(self, path: str) -> str:
        return self._place.resolve(path, self.cwd)


def _language_of(script: str) -> Language:
    interpreter = re.match(r"#!(?:\S*/env +)?(\S+)", script)
    return (interpreter and program_named(interpreter[1], powershell=False)[1].language) or "bash"


def _decoded(script: str) -> str:
    with suppress(ValueError):
        return base64.b64decode(script).decode("utf-16-le")
    return DECODED
