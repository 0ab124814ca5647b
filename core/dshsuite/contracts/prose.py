"""Tells whether a reply asks the user something."""

import re

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_QUESTION_MARK = re.compile(r"""\?(?=[\s*_"')\]”]|$)|？""")
_OPTION = re.compile(r"\s*(?:[-*•]|\w[.)、])\s")
_REQUEST = re.compile(
    r"(?i)\bplease (?:confirm|choose|pick|tell me|provide|give)\b|请(?:确认|选择|告诉我|提供)"
)
TAIL_CHARACTERS = 4_000


def asks_user(reply: str) -> bool:
    """Return whether the last paragraph asks something. A list of options may follow it."""
    lines = _CODE.sub("", reply)[-TAIL_CHARACTERS:].splitlines()
    ending: list[str] = []
    for line in reversed(lines):
        if line.strip():
            ending.append(line)
        elif not all(map(_OPTION.match, ending)):
            break
    return any(_QUESTION_MARK.search(line) or _REQUEST.search(line) for line in ending)
