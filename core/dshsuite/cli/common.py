"""Options and output that all commands share."""

import json
import sys
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter

from dshsuite.client import HomeControl
from dshsuite.config.scope import DEFAULT, Scope
from dshsuite.errors import UsageError
from dshsuite.home import Home
from dshsuite.i18n import _
from dshsuite.text import clean_message, printable

LARGEST_COUNT = 100_000

Flag = Annotated[bool, Parameter(negative=(), show_default=False)]
HomeOption = Annotated[
    Path | None, Parameter(metavar="DIR", help=_("DSH's home. Defaults to $DSH_HOME, then ~/.dsh."))
]
JsonOption = Annotated[Flag, Parameter(help=_("Print JSON."))]
SessionArgument = Annotated[str, Parameter(help=_("A session's id, or a unique start of one."))]
SessionOption = Annotated[
    str | None, Parameter(metavar="SESSION", help=_("For this session: its id, or a unique start of it."))
]
ProjectOption = Annotated[Path | None, Parameter(metavar="DIR", help=_("For the project in this folder."))]


def control_of(home: Path | None) -> HomeControl:
    return HomeControl(Home.locate(home))


def scope_of(control: HomeControl, session: str | None, project: Path | None = None) -> Scope:
    if session is None:
        return Scope(str(project) if project else None)
    if project:
        raise UsageError(_("Choose --session or --project."))
    from dshsuite.client.sessions import find_session

    return find_session(control, session).scope


def positive(_type: object, number: int | None) -> None:
    """Refuse a count outside 1 to `LARGEST_COUNT`. A validator for cyclopts."""
    if number is not None and not 1 <= number <= LARGEST_COUNT:
        raise ValueError(_("should be from 1 to {most:,}", most=LARGEST_COUNT))


def message_in(argument: str) -> str:
    """Return the text for an agent that an argument holds. With `-`, it is read from stdin."""
    from dshsuite.client.starting import LONGEST_TASK, check_length

    text = (
        sys.stdin.buffer.read(4 * LONGEST_TASK + 1).decode(errors="replace") if argument == "-" else argument
    )
    check_length(text)
    return clean_message(text)


def say(text: str) -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def show_progress(text: str) -> None:
    """Replace the line of progress on a terminal. An empty text clears it."""
    if sys.stderr.isatty():
        print(f"\x1b[K{text}", end="\r", file=sys.stderr, flush=True)


def warn_of_bad_settings(control: HomeControl, scope: Scope = DEFAULT) -> None:
    for problem in control.config.problems(scope):
        warn(problem)


def print_json(value: object) -> None:
    print(json.dumps(msgspec.to_builtins(value), indent=2))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], *, right: Collection[int] = ()
) -> None:
    """Print aligned columns of plain text. `right` holds the positions of the right-aligned ones."""
    from rich.cells import cell_len

    lines = [headings, *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (gap + line[at] if at in right else line[at] + gap for at, gap in enumerate(gaps))
        print("  ".join(cells).rstrip())
