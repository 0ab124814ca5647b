"""Runs the user's regular expressions with a time limit, so that backtracking cannot stall the engine."""

import math
import re
import time
from collections.abc import Callable

from dshsuite.i18n import _

MAX_SECONDS = 0.5
MAX_REPEATS = 100_000
_REPEAT = re.compile(r"(\)?)\{(\d{1,20})")


class TooSlow(Exception):
    """A pattern has used up its time. The message names it."""


def checked(pattern: str) -> str:
    """Return the pattern. Raise `ValueError` if it is invalid or its repeats would fill the memory."""
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(_("not a regular expression: {error}", error=error)) from None
    repeats = [(bool(group), max(1, int(count))) for group, count in _REPEAT.findall(pattern)]
    of_atoms = max((count for is_group, count in repeats if not is_group), default=1)
    if of_atoms * math.prod(count for is_group, count in repeats if is_group) > MAX_REPEATS:
        raise ValueError(_("repeats more than {limit:,} times", limit=MAX_REPEATS))
    return pattern


def searcher(pattern: str, flags: str = "", *, whole: bool = False) -> Callable[[str], bool]:
    """Return a test for the pattern anywhere in a text, or in all of it. Its calls share one time limit."""
    import regex  # Slow to import, and needed only where there are rules.

    known = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL}
    compiled = regex.compile(pattern, sum(known.get(letter, 0) for letter in set(flags)))
    find, deadline = compiled.fullmatch if whole else compiled.search, time.process_time() + MAX_SECONDS

    def finds(text: str) -> bool:
        try:
            return find(text, timeout=max(0, deadline - time.process_time())) is not None
        except TimeoutError:
            raise TooSlow(
                _("{pattern} takes more than {limit} s", pattern=pattern, limit=MAX_SECONDS)
            ) from None

    return finds
