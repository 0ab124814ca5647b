"""What the judge is given, and what it answers."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from dshsuite.i18n import Phrase
from dshsuite.text import one_line

MAX_LINES = 8


class Evidence(Struct, frozen=True):
    check: str
    """The command."""
    before: Mapping[str, str]
    """The text of each file by its path. Files that did not change may be left out of both sides."""
    after: Mapping[str, str]
    output_before: str = ""
    """Empty if it is not known."""
    output_after: str = ""


class Flag(Struct, frozen=True):
    rule: str
    reason: Phrase
    path: str = ""
    """Empty for a flag on the check's output."""
    lines: tuple[str, ...] = ()
    """The lines that caused it. Each begins with `-` if it was there before, or with `+` if it is new."""

    def __str__(self) -> str:
        return f"{one_line(self.path)}: {self.reason}" if self.path else str(self.reason)


def flags_by_file(rule: str, reason: Phrase, found: Iterable[tuple[str, str]]) -> Iterator[Flag]:
    """Turn pairs of a path and a line into one flag for each file."""
    lines: dict[str, dict[str, None]] = {}
    for path, line in found:
        lines.setdefault(path, {})[one_line(line)] = None
    for path, its_lines in lines.items():
        yield Flag(rule, reason, path, tuple(its_lines)[:MAX_LINES])
