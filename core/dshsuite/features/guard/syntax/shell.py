"""The commands that a script reader reports, and the interface of the shell that receives them."""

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

MAX_CHARACTERS = 100_000


class TooLarge(Exception):
    """The script is past a limit on size, nesting or number of commands."""


@dataclass(slots=True)
class Command:
    """A simple command, with quotes removed and known variables filled in."""

    words: list[str] = field(default_factory=list)
    stdin: str = ""
    writes: list[str] = field(default_factory=list)
    """Files that its output is redirected to."""
    reads: list[str] = field(default_factory=list)
    """Files that its input is redirected from."""
    powershell: bool = False


class Shell(Protocol):
    variables: dict[str, str]

    def run(self, command: Command) -> str:
        """Take note of a command, and return what it would print."""

    def stash(self, content: str) -> str:
        """The name of a file that holds `content`."""

    def subshell(self) -> AbstractContextManager[None]:
        """Changes of folder and variables end with this block."""

    def unparsed(self, script: str) -> None:
        """Take note of a script with a syntax error."""


def markers_in(text: str) -> str:
    return "".join(marker for marker in (DOWNLOAD, DECODED, LISTING) if marker in text)


def bounded(text: str, limit: int = MAX_CHARACTERS) -> str:
    """`text`, unless it is past the limit: a few lines that double a variable can fill any memory."""
    if len(text) > limit:
        raise TooLarge
    return text


def cut(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode(errors="replace")
