"""Splits source text of any common language into tokens, without a grammar."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple, cast

from dshsuite.weakening.patterns import has

Kind = Literal["comment", "string", "number", "word", "newline", "sign"]

# A string that is not closed ends with its line or its file, so that no text is searched twice.
_DOUBLE = r'"""[\s\S]*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"?'
_ANY_QUOTE = rf"'''[\s\S]*?(?:'''|\Z)|{_DOUBLE}|'(?:\\.|[^'\\\n])*+'?|`(?:\\[\s\S]|[^`\\])*+`?"
_CHARACTER = rf"{_DOUBLE}|'(?:\\.|[^'\\\n])'"
_HASH = r"(?<![^\s;])#.*"
_SLASHES = r"(?<![:\\])//.*|/\*[\s\S]*?(?:\*/|\Z)"


class Token(NamedTuple):
    kind: Kind
    text: str
    """The same for every spelling of a value: a string is in double quotes, and `1_000.0` is `1000`."""
    start: int
    end: int


def tokens_of(path: str, text: str) -> Iterator[Token]:
    comment = _HASH if has("hash_comments", path) else "--.*" if has("dash_comments", path) else _SLASHES
    for match in _lexer(comment, _CHARACTER if has("lone_quotes", path) else _ANY_QUOTE).finditer(text):
        kind = cast("Kind | None", match.lastgroup)
        if kind:
            yield Token(kind, _plain(kind, match[0]), *match.span())


@cache
def _lexer(comment: str, string: str) -> re.Pattern[str]:
    return re.compile(
        rf"\\\n|(?P<comment>{comment})|(?P<string>[rbfu]?(?:{string}))"
        r"|(?P<number>(?:(?<![\w)\]])-)?\d\w*(?:\.\d\w*)?(?:(?<=e)-\d+)?)"
        r"|(?P<word>\w+)|(?P<newline>\n)|(?P<sign>[=!]==?|[<>:]=|=>|->|&&|\|\||::|\S)"
    )


def _plain(kind: Kind, text: str) -> str:
    if kind == "string":
        return '"{}"'.format(text.lstrip("rbfu").strip("\"'`").replace("\\", ""))
    if kind == "number":
        return re.sub(r"(\.0+)?([iuf](8|16|32|64|size)|L)?$", "", text.replace("_", ""))
    return text
