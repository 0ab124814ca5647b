"""Which entries of a workspace are left out: by their name, or by its `.gitignore` files."""

import re
from contextlib import suppress
from functools import lru_cache

from dshsuite.features.checkpoints.disk import Place, read_start
from dshsuite.features.checkpoints.versions import ancestors, join

DRAFT_NAME = ".dshsuite-restore.tmp"
"""A restore writes each file under this name first."""
UNSEEN_NAMES = frozenset(
    {".git", ".hg", ".jj", ".svn", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", DRAFT_NAME}
)
"""Never read, listed or restored."""
DEFAULT_RULES = "node_modules/\n.venv/\nvenv/\n.tox/\n"

MAX_RULE_BYTES = 100_000
MAX_WILDCARDS = 3
"""The time of a match grows with the path's length to this power."""

IgnoreRule = tuple[re.Pattern[str], bool]
"""A pattern, and whether it ignores what it matches or keeps it."""


def is_unseen(path: str) -> bool:
    return not UNSEEN_NAMES.isdisjoint(path.lower().split("/"))


class IgnoreRules:
    """Reads each `.gitignore` when it is first needed."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._rules: dict[str, list[IgnoreRule]] = {}

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        """As in git, the last rule that matches decides, and a deeper file's rules come later."""
        for folder in reversed(["", *ancestors(path)]):
            inner = path[len(folder) :].lstrip("/") + ("/" if is_folder else "")
            for pattern, is_ignored in reversed(self._rules_in(folder)):
                if pattern.search(inner):
                    return is_ignored
        return False

    def _rules_in(self, folder: str) -> list[IgnoreRule]:
        if folder not in self._rules:
            text = ""
            with suppress(OSError):
                content = read_start(Place(f"{self._root}/{join(folder, '.gitignore')}"), MAX_RULE_BYTES)
                text = content.decode("utf-8-sig", "surrogateescape")
            self._rules[folder] = _compile(text if folder else DEFAULT_RULES + text)
        return self._rules[folder]


@lru_cache(maxsize=256)
def _compile(text: str) -> list[IgnoreRule]:
    from pathspec import lookup_pattern  # Slow to import, and most walks never need it.

    rules = []
    for line in text.splitlines():
        if len(re.findall(r"\*+", line)) <= MAX_WILDCARDS:
            with suppress(ValueError, re.error):  # Git skips a malformed line too.
                rule = lookup_pattern("gitignore")(line)
                if rule.include is not None:
                    rules.append((rule.regex, rule.include))
    return rules
