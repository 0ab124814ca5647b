"""The `dshsuite` command. Results go to stdout and everything else to stderr."""

import sqlite3
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from dshsuite.control import Control
from dshsuite.control.preferences import adopt_language
from dshsuite.errors import Refusal, UsageError
from dshsuite.home import Home
from dshsuite.text import printable


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 when done, 1 when refused or unhealthy, 2 on bad usage."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["--home"]:  # Before the command, as git takes its options.
        arguments = arguments[2:] + arguments[:2]
    home = _home_in(arguments)
    try:
        adopt_language(Control(Home.locate(home)))
        return _run(arguments, home)
    except BrokenPipeError:
        return 0
    except (Refusal, OSError, sqlite3.Error) as error:
        print(f"dshsuite: {printable(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1


def _run(arguments: list[str], home: Path | None) -> int:
    if arguments == ["status"] or (arguments[:2] == ["status", "--home"] and len(arguments) == 3):
        from dshsuite.cli.status import status

        status(home=home)
        return 0
    from dshsuite.cli.commands import build_app

    return int(build_app()(arguments, result_action="return_int_as_exit_code_else_zero"))


def _home_in(arguments: list[str]) -> Path | None:
    """The home holds the language, which the help texts need before the arguments are parsed."""
    words = (word for argument in arguments for word in argument.split("=", argument.startswith("--home=")))
    return next((Path(value) for option, value in pairwise(words) if option == "--home"), None)
