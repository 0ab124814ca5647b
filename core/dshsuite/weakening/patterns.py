"""The spellings of many languages and runners, from `patterns.yaml`."""

import re
from pathlib import Path

from dshsuite.datafiles import load_yaml

PATTERNS = {
    name: re.compile(pattern, re.VERBOSE | re.MULTILINE)
    for name, pattern in load_yaml(Path(__file__).with_name("patterns.yaml"), dict[str, str]).items()
}
MAX_SEARCHED = 2_000
"""Characters. A longer line is generated or minified, and would be slow to search."""


def has(name: str, text: str) -> bool:
    """Return whether the named pattern occurs in a line or a path."""
    return PATTERNS[name].search(text, 0, MAX_SEARCHED) is not None
