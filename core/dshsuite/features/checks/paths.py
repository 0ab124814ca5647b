"""Which changed files are work that a check should see, and where it runs."""

import re
from pathlib import Path, PurePosixPath

from dshsuite.contracts.files import is_work
from dshsuite.home import Home
from dshsuite.home.copies import real_project
from dshsuite.home.paths import typed_path

_PROSE_SUFFIXES = (".md", ".markdown", ".rst", ".adoc")
_PROSE_NAMES = re.compile(
    r"(readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|news|todo|notes)(\.txt)?"
)
_RUNNER_FILES = ("Makefile", "makefile", "GNUmakefile", "justfile", "package.json")


def is_more_than_prose(path: str) -> bool:
    """Return whether a check should see the file. A `.txt` may be requirements or test data, so most do."""
    file = PurePosixPath(path.lower())
    is_prose = (
        file.suffix in _PROSE_SUFFIXES
        or _PROSE_NAMES.fullmatch(file.name)
        or (file.suffix == ".txt" and file.parts[0] in ("doc", "docs"))
    )
    return is_work(path) and not is_prose


def folder_of_check(home: Home, workspace: str, project: Path) -> str | None:
    """Return the folder above the workspace for which the check was set, if one repository holds both.

    For an isolated copy, that is the folder's counterpart in the copy.
    """
    real = typed_path(real_project(home, workspace))
    repository = next((each for each in (real, *real.parents) if (each / ".git").exists()), None)
    if repository is None or project not in real.parents or not project.is_relative_to(repository):
        return None
    return str(typed_path(workspace).parents[real.parents.index(project)])


def may_define_check(path: str, command: str) -> bool:
    """Return whether the file may say what the command runs. The judge sees it even if unchanged."""
    return path in _RUNNER_FILES or path in (word.removeprefix("./") for word in command.split())
