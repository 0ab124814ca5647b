"""Cuts PowerShell into parts by its quotes and brackets alone."""

import re

from dshsuite.features.guard.syntax.shell import TooLarge

MAX_DEPTH = 16

_IN_CODE = re.compile(
    r"""`. | @'\n.*?\n'@ | '[^']*' | <\#.*?\#> | (?<!\S)\#[^\n]* | @"\n | ["'()\[\]{}]""",
    re.DOTALL | re.VERBOSE,
)
_IN_STRING = {'"': re.compile(r'`.|\$\(|"', re.DOTALL), '@"\n': re.compile(r'`.|\$\(|\n"@', re.DOTALL)}
_CLOSING = {"(": ")", "$(": ")", "[": "]", "{": "}", '"': '"', '@"\n': '\n"@'}


class Unbalanced(Exception):
    """A quote or a bracket is not closed, or closes nothing."""


def split_outside(script: str, separator: str) -> list[str]:
    """The parts between the separators that stand outside all quotes and brackets, without comments."""
    parts, position = [""], 0
    for start, end in (*_enclosed(script), (len(script), len(script))):
        first, *others = re.split(separator, script[position:start])
        parts[-1:] = [parts[-1] + first, *others]
        if not script.startswith(("#", "<#", "`\n"), start):
            parts[-1] += script[start:end]
        position = end
    return [part for part in parts if part.strip()]


def groups_in(word: str) -> list[str]:
    """The code in each outermost pair of brackets, and in each `$(…)` of a string."""
    groups = []
    for start, end in _enclosed(word):
        opening = '@"\n' if word.startswith('@"\n', start) else word[start]
        if opening in _IN_STRING:
            inner = _inner_spans(word, start + len(opening), opening, 0)[:-1]
            groups += [word[first + 2 : last - 1] for first, last in inner if word[first] == "$"]
        elif opening in _CLOSING:
            groups.append(word[start + 1 : end - 1])
    return groups


def _enclosed(script: str) -> list[tuple[int, int]]:
    """The span of each outermost string, comment, escape and pair of brackets."""
    return _inner_spans(script, 0, "", 0)


def _inner_spans(script: str, position: int, opening: str, depth: int) -> list[tuple[int, int]]:
    """The spans from `position` on. The last one is the sign that closes `opening`, if there is one."""
    if depth > MAX_DEPTH:
        raise TooLarge
    spans: list[tuple[int, int]] = []
    while found := _IN_STRING.get(opening, _IN_CODE).search(script, position):
        sign, position = found[0], found.end()
        if sign == _CLOSING.get(opening):
            return [*spans, found.span()]
        if sign in _CLOSING:
            position = _inner_spans(script, position, sign, depth + 1)[-1][1]
        elif sign in ("'", ")", "]", "}"):
            raise Unbalanced
        spans.append((found.start(), position))
    if opening:
        raise Unbalanced
    return spans
