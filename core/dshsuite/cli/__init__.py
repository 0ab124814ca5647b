"""The `dshsuite` command. Results go to stdout and everything else to stderr."""

import errno
import io
import os
import sqlite3
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from dshsuite.client import HomeControl, require_home
from dshsuite.client.preferences import adopt_language
from dshsuite.errors import Refusal, UsageError
from dshsuite.home import Home
from dshsuite.i18n import _, use_language
from dshsuite.text import printable

FOR_PROGRAMS = {"--json", "--jsonl", "--csv"}
"""With one of these, the output is the same in every language."""
NEED_NO_HOME = (["install"], ["tier"], ["config", "set"], ["providers", "add"], ["doctor"])
"""Commands that accept a `--home` that does not exist. `doctor` reports it, and the others create it."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Returns 0 when done, 1 when refused or unhealthy, and 2 on bad usage."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would give a file or a pipe a legacy code page.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        status = _run(_with_command_first(list(sys.argv[1:] if arguments is None else arguments)))
        sys.stdout.flush()
    except (Refusal, OSError, UnicodeEncodeError, sqlite3.Error) as error:
        if _is_closed_pipe(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at exit.
            return 0
        print(f"dshsuite: {printable(_explain(error))}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    return status


def _run(arguments: list[str]) -> int:
    named = _home_in(arguments)
    home = Home.locate(named)
    if FOR_PROGRAMS.isdisjoint(arguments):
        adopt_language(HomeControl(home))
    else:
        use_language("en")
    needs_home = arguments[:1] not in NEED_NO_HOME and arguments[:2] not in NEED_NO_HOME
    if named and (needs_home or home.root.is_file()):
        require_home(home)
    if arguments in (["status"], ["status", "--home", str(named)]):  # A prompt runs this: skip cyclopts.
        from dshsuite.cli.status import print_status

        print_status(HomeControl(home))
        return 0
    from dshsuite.cli.commands import run_command

    return run_command(arguments)


def _with_command_first(arguments: list[str]) -> list[str]:
    """Move a leading `--home` behind the command, where the parser expects it."""
    count = 2 if arguments[:1] == ["--home"] else int(bool(arguments) and arguments[0].startswith("--home="))
    return arguments[count:] + arguments[:count]


def _home_in(arguments: list[str]) -> Path | None:
    """Return the value of `--home`. Its settings give the language, which is needed before parsing."""
    words = (word for argument in arguments for word in argument.split("=", argument.startswith("--home=")))
    values = (value for option, value in pairwise(words) if option == "--home" and not value.startswith("-"))
    return next(map(Path, values), None)


def _is_closed_pipe(error: Exception) -> bool:
    """Whether the reader of our output has left. Windows calls that an invalid argument, of no file."""
    if sys.platform == "win32" and isinstance(error, OSError) and not (error.filename or error.winerror):
        return error.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, BrokenPipeError)


def _explain(error: Exception) -> str:
    match error:
        case FileNotFoundError(filename=path) if path:
            return _("{path} does not exist.", path=path)
        case IsADirectoryError(filename=path) if path:
            return _("{path} is a folder. Name a file.", path=path)
        case OSError(filename=path, strerror=reason) if path:
            return f"{path}: {reason}"
        case UnicodeEncodeError():
            return _("An argument, or the name of a folder, is not UTF-8 text.")
    return str(error)
