"""Expands bash's `$name` and `${name…}`."""

import re
from fnmatch import fnmatchcase

from dshsuite.features.guard.syntax.shell import LISTED, is_literal

MAX_TRIMMED = 300
"""Trimming tries every length, so a longer value is left unknown."""

_PARAMETER = re.compile(
    r"\$(?:(?P<bare>\w+|[@*])|\{(?P<name>\w+|[@*])(?:\[[@0]\])?(?P<operator>:?[-=?]|%%?|##?|//?|,,|\^\^)?(?P<word>.*)\})",
    re.DOTALL,
)


def expand_parameter(expansion: str, variables: dict[str, str]) -> str:
    """The value of an expansion, or the expansion itself if that is not known."""
    found = _PARAMETER.fullmatch(expansion)
    if not found or (found["word"] and not found["operator"]):
        return expansion
    value, operator, word = variables.get(found["bare"] or found["name"]), found["operator"], found["word"]
    if operator in ("-", "=", ":-", ":="):
        return word if value is None or (operator[0] == ":" and not value) else value
    if value is None:
        return expansion
    if operator in (None, "?", ":?"):
        return value
    if LISTED.search(value):  # Each file of a listing gets a name of its own, though an unknown one.
        return value + expansion
    return (
        _edited(value, operator, word) if is_literal(value + word) and len(value) < MAX_TRIMMED else expansion
    )


def _edited(value: str, operator: str, word: str) -> str:
    ends = range(len(value) + 1)
    match operator:
        case "%" | "%%":
            cuts = [end for end in ends if fnmatchcase(value[end:], word)] or [len(value)]
            return value[: cuts[-1 if operator == "%" else 0]]
        case "#" | "##":
            cuts = [end for end in ends if fnmatchcase(value[:end], word)] or [0]
            return value[cuts[0 if operator == "#" else -1] :]
        case "/" | "//":
            pattern, _, replacement = word.partition("/")
            return _replaced(value, pattern, replacement, everywhere=operator == "//")
    return value.lower() if operator == ",," else value.upper()


def _replaced(value: str, pattern: str, replacement: str, *, everywhere: bool) -> str:
    for start in range(len(value)):
        for end in range(len(value), start, -1):
            if fnmatchcase(value[start:end], pattern):
                rest = (
                    _replaced(value[end:], pattern, replacement, everywhere=True)
                    if everywhere
                    else value[end:]
                )
                return value[:start] + replacement + rest
    return value
