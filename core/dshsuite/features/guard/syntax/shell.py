"""The commands that a script reader reports, and the interface of the shell that receives them."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol

from tree_sitter import Node

# A marker stands for text that is unknown until the script runs, and says where it comes from.
# Markers travel through pipes, variables and files as any text does, and rules match on them.
DOWNLOAD = "‹download›"
DECODED = "‹decoded›"
LISTING = "‹list›"
OUTPUT = "‹output›"
PROCESSES = "‹processes›"
"""Processes that were chosen by their name."""

LISTED = re.compile(f"{LISTING}[\U000f0000-\U000fffff]")
"""A listing whose files can be looked up. A character of private use holds its number."""
_FIRST_NUMBER = 0xF0000

MAX_CHARACTERS = 100_000


class TooLarge(Exception):
    """The script is past a limit on size, nesting or number of commands."""


@dataclass(slots=True)
class Command:
    """A simple command, with quotes removed and known variables filled in."""

    words: list[str] = field(default_factory=list)
    stdin: str = ""
    writes: list[str] = field(default_factory=list)
    """Files that its output replaces."""
    appends: list[str] = field(default_factory=list)
    """Files that its output is added to."""
    reads: list[str] = field(default_factory=list)
    """Files that its input is redirected from."""
    powershell: bool = False


class Shell(Protocol):
    @property
    def variables(self) -> dict[str, str]: ...

    def run(self, command: Command) -> str:
        """Take note of a command, and return what it would print."""

    def define(self, name: str, body: Callable[[str], str]) -> None:
        """Take note of a function. `body` takes its input, and returns what it would print."""

    def expand(self, pattern: str) -> list[str]:
        """The files that a wildcard matches, or the pattern itself if they are not known."""

    def stash(self, content: str) -> str:
        """The name of a file that holds `content`."""

    def subshell(self) -> AbstractContextManager[None]:
        """Changes of folder and variables end with this block."""

    def unparsed(self, script: str) -> None:
        """Take note of a script with a syntax error."""


def markers_in(text: str) -> str:
    return "".join(marker for marker in (DOWNLOAD, DECODED, LISTING, PROCESSES) if marker in text)


def is_literal(text: str) -> bool:
    """Whether `text` holds no marker and no unknown variable."""
    return "‹" not in text and "$" not in text


def listing_marker(number: int) -> str:
    return LISTING + chr(_FIRST_NUMBER + number)


def listing_number(marker: str) -> int:
    return ord(marker[-1]) - _FIRST_NUMBER


def unnumbered(text: str) -> str:
    return LISTED.sub(LISTING, text) if LISTING in text else text


def items_in(piped: str) -> list[str]:
    """What `xargs` or a loop would take from its input: the listings in it, or else one marker."""
    lines = piped.split("\n")[:-1]
    if lines and piped.endswith("\n") and all(map(LISTED.search, lines)):
        return lines
    return [markers_in(LISTING + piped)]


def bounded(text: str, limit: int = MAX_CHARACTERS) -> str:
    """`text`, unless it is past the limit: a few lines that double a variable can fill any memory."""
    if len(text) > limit:
        raise TooLarge
    return text


def cut(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode(errors="replace")
