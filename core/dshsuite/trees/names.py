"""Names that checkpoints and isolated copies leave out in every project."""

DRAFT_NAME = ".dshsuite-restore.tmp"
"""A restore or a merge writes each file under this name first."""
UNSEEN_NAMES = frozenset(
    {".git", ".hg", ".jj", ".svn", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", DRAFT_NAME}
)
"""Never read, listed or restored."""
PACKAGE_FOLDERS = ("node_modules", ".venv", "venv", ".tox")
DEFAULT_RULES = "".join(f"{name}/\n" for name in PACKAGE_FOLDERS)
"""Ignored even where there is no `.gitignore`."""


def is_unseen(path: str) -> bool:
    return not UNSEEN_NAMES.isdisjoint(path.lower().split("/"))
