"""Which changed files are work that a check should see."""

import re
from pathlib import PurePosixPath

from dshsuite.contracts.files import is_work

_PROSE_SUFFIXES = (".md", ".markdown", ".rst", ".adoc")
_PROSE_NAMES = re.compile(
    r"(readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|news|todo|notes)(\.txt)?"
)
_RUNNER_FILES = ("Makefile", "makefile", "GNUmakefile", "justfile", "package.json")


def is_more_than_prose(path: str) -> bool:
    """Other `.txt` files count as more, as they may be requirements, build files or test data."""
    file = PurePosixPath(path.lower())
    is_prose = (
        file.suffix in _PROSE_SUFFIXES
        or _PROSE_NAMES.fullmatch(file.name)
        or (file.suffix == ".txt" and file.parts[0] in ("doc", "docs"))
    )
    return is_work(path) and not is_prose


def may_define_check(path: str, command: str) -> bool:
    """Return whether the file may say what the command runs. The judge sees it even if unchanged."""
    return path in _RUNNER_FILES or path in (word.removeprefix("./") for word in command.split())
