"""Showing changes to files, and asking before they are made."""

import sys
from typing import Annotated

from cyclopts import Parameter

from dshsuite.cli.common import Flag
from dshsuite.i18n import _
from dshsuite.text import printable

YesOption = Annotated[Flag, Parameter(help=_("Do not ask."))]
_COLOURS = {"+": "green", "-": "red", "@": "cyan", "#": "yellow"}


def is_confirmed() -> bool:
    sys.stdout.flush()
    print(_("Go ahead? [y/N] "), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def print_diff(diff: bytes) -> None:
    """Print a diff: byte for byte to a file or a pipe, and to a terminal in colour and made printable."""
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(diff)
        return
    from rich.console import Console
    from rich.text import Text

    lines = printable(diff.decode(errors="replace")).split("\n")[:-1]
    Console(soft_wrap=True).print(Text("\n").join(Text(line, _COLOURS.get(line[:1], "")) for line in lines))
