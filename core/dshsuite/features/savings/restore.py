"""Gives a result its whole text back when the text that it points to may have left the context.

It needs only DSH's log and the stored original, so it works after a restart, a resume or a fork.
"""

import re

from dshsuite.features.savings.messages import ReadLines
from dshsuite.features.savings.originals import Originals
from dshsuite.features.savings.result import text_of_read
from dshsuite.features.savings.texts import TEXTS

_POINTER = re.compile(
    r"^\[(?:\d+(?:-\d+| lines) (?:unchanged|as in )|Same output as the last run).*\]$", re.M
)
_READ_FOOTER = re.compile(rf"^\[{re.escape(TEXTS['footer.folded'])} .*\](?:\n</content>)?\Z", re.M)
_OUTPUT_FOOTER = re.compile(r"^\[.*Full text: (.+)\]$", re.M)


def restored(text: str, read: ReadLines | None, originals: Originals) -> str | None:
    """Return the whole text, or None if `text` has no pointer. If the original is gone, say so in it."""
    if not _POINTER.search(text):
        return None
    without_pointers = _POINTER.sub(TEXTS["gap.lost"], text)
    if _READ_FOOTER.search(text):
        if read and read.lines:
            return text_of_read(read.path, read.offset, [line.text for line in read.lines], read.total_lines)
        return without_pointers
    files = [file for file in _OUTPUT_FOOTER.findall(text) if originals.holds(file)]
    if not files:
        return None
    return originals.read(files[-1]) or without_pointers
