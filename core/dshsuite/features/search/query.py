"""What the user looks for, and the part of a text that shows it."""

import re
from datetime import date
from functools import lru_cache
from typing import Literal, get_args

from msgspec import Struct

from dshsuite.errors import UsageError
from dshsuite.i18n import _
from dshsuite.redaction import redacted, without_private_keys
from dshsuite.text import one_line

Kind = Literal["user", "assistant", "call", "result", "context", "failure", "title"]
KINDS: tuple[Kind, ...] = get_args(Kind)

LONGEST_QUERY = 500
EXCERPT = 200
BEFORE_THE_MATCH = 15

_NEEDLE = re.compile(r'(?<!\S)["“]([^"“”]+)(?:["”](?!\S)|$)|(\S+)')
"""A phrase, which may still lack its closing quote, or a word."""


class Query(Struct, frozen=True):
    text: str
    kind: Kind | None = None
    project: str | None = None
    """The name or the path of a folder."""
    since: date | None = None
    until: date | None = None

    @property
    def needles(self) -> list[str]:
        """The words, and the phrases in double quotes. A text must hold all of them, in any letter case."""
        return [phrase or word for phrase, word in _NEEDLE.findall(self.text)]

    def check(self) -> None:
        """Raise `UsageError` if it cannot be searched for."""
        if len(self.text) > LONGEST_QUERY:
            raise UsageError(_("Search for at most {count} characters.", count=LONGEST_QUERY))
        if not any(character.isalnum() for character in self.text):
            raise UsageError(_("Search for something with a letter or a digit."))


def kind_label(kind: Kind) -> str:
    return {
        "user": _("you"),
        "assistant": _("agent"),
        "call": _("call"),
        "result": _("result"),
        "context": _("context"),
        "failure": _("failure"),
        "title": _("title"),
    }[kind]


def excerpt(text: str, needles: list[str]) -> str | None:
    """Return the redacted line around the first needle; None unless all occur outside secrets."""
    lowered, needles = text.lower(), [needle.lower() for needle in needles]
    if not all(needle in lowered for needle in needles):
        return None
    lines = without_private_keys(text).split("\n")
    found = [_line_with(needle, lines) for needle in needles]
    if not all(found):
        return None
    line = " ".join(found[0].split())
    start = line.lower().find(" ".join(needles[0].split())) - BEFORE_THE_MATCH
    return one_line(f"…{line[start:]}" if start > 0 else line, EXCERPT + len(needles[0]))


def _line_with(needle: str, lines: list[str]) -> str:
    masked = (_masked(line) for line in lines if needle in line.lower())
    return next((line for line in masked if needle in line.lower()), "")


@lru_cache(maxsize=256)
def _masked(line: str) -> str:
    """Redact a line. A long one takes milliseconds, and the next keystroke mostly finds the same lines."""
    return redacted(line, keeps_chinese=True)
