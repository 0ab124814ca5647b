"""Finds the lines of a command's output that can be left out, and those that must always be shown."""

import re
from itertools import groupby, takewhile

from dshsuite.features.savings.shaping.draft import Draft, Omission
from dshsuite.features.savings.shaping.programs import ChatterForm, ChatterKind

MAX_CHATTER_CHARS = 400
MIN_REPEATS, MIN_REPEATED_CHARS = 4, 120
REPEATED_FAILURE_LINES = 30

REPEATED = Omission("noise", "gap.repeated")
_GAPS = {"passed": Omission("noise", "noise.passed"), "progress": Omission("noise", "noise.progress")}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_FAILURE_WORDS = (
    "error", "fail", "panic", "fatal", "exception", "assert", "expected",
    "错误", "失败", "●", "✕", "✗", "✘", "×",
)  # fmt: skip


def drop_chatter(draft: Draft, forms: list[ChatterForm]) -> None:
    """Hide the lines that have one of `forms`, above the report of failures.

    The last line of each stretch stays: it names the test or the file that the next line is about,
    or shows how far a run had come.
    """
    recognised = (_recognise(line, forms) for line in draft.lines)
    found = list(takewhile(lambda line: line[0] != "report", recognised))
    finished = {names.get("finished") for _kind, names in found} | {None}
    gaps = [_GAPS[kind] if kind and names.get("started") in finished else None for kind, names in found]
    gaps += [None] * (len(draft.lines) - len(gaps))
    draft.gaps = [gap if following else None for gap, following in zip(gaps, [*gaps[1:], None], strict=True)]


def _recognise(line: str, forms: list[ChatterForm]) -> tuple[ChatterKind | None, dict[str, str]]:
    """Return the kind of a known line, and the names that its pattern captures."""
    plain = (_COLOUR.sub("", line) if "\x1b" in line else line).removesuffix("\r")
    if len(plain) <= MAX_CHATTER_CHARS and "\r" not in plain:
        for kind, pattern in forms:
            match = pattern.fullmatch(plain)
            if match:
                return kind, match.groupdict()
    return None, {}


def count_repeats(draft: Draft) -> None:
    """Replace a run of equal lines by the first, and their number."""
    if len(set(draft.lines)) > len(draft.lines) - MIN_REPEATS + 1:
        return
    start = 0
    for _line, members in groupby(draft.lines):
        end = start + len(list(members))
        is_long = end - start >= MIN_REPEATS and draft.size(start + 1, end) >= MIN_REPEATED_CHARS
        if is_long and not any(draft.gaps[start:end]):
            draft.hide(start + 1, end, REPEATED)
        start = end


def first_failures(draft: Draft) -> list[int]:
    """Return the positions of the first lines that mention a failure."""
    shown = {at: draft.lines[at].lower() for at, gap in enumerate(draft.gaps) if not gap}
    text = "\n".join(shown.values())
    words = [word for word in _FAILURE_WORDS if word in text]  # Searching each line for all is much slower.
    found = {at for word in words for at, line in shown.items() if word in line}
    return sorted(found)[:REPEATED_FAILURE_LINES]
