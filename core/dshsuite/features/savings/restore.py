"""The whole text of a result whose pointers may have outlived what they point at.

It needs only DSH's log and the stored original, so it works after a restart, a resume or a fork.
"""

import re

from dshsuite.features.savings.messages import ReadLines
from dshsuite.features.savings.originals import Originals
from dshsuite.features.savings.shaping.result import text_of_read
from dshsuite.features.savings.texts import for_model

_POINTER = re.compile(
    r"^\[(?:\d+(?:-\d+| lines) (?:unchanged|as in )|Same output as the last run).*\]$", re.M
)
_READ_FOOTER = re.compile(rf"^\[{re.escape(for_model('footer.folded'))} .*\](?:\n</content>)?\Z", re.M)
_OUTPUT_FOOTER = re.compile(r"^\[.*Full text: (.+)\]$", re.M)


def restored(text: str, read: ReadLines | None, originals: Originals) -> str | None:
    """None for a result that holds no pointer. Where the whole text is gone, the pointers say so."""
    if not _POINTER.search(text):
        return None
    if _READ_FOOTER.search(text):
        if read and read.lines:
            return text_of_read(read.path, read.offset, [line.text for line in read.lines], read.total_lines)
    elif files := [file for file in _OUTPUT_FOOTER.findall(text) if originals.holds(file)]:
        if whole := originals.read(files[-1]):
            return whole
    else:
        return None
    return _POINTER.sub(for_model("gap.lost"), text)
