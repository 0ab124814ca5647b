"""Reads files that a model may have written, in bounded time and memory."""

import errno
import os
import re
import stat
import sys
from contextlib import suppress
from functools import lru_cache

if sys.platform == "win32":
    OPEN_FLAGS = os.O_BINARY
else:
    OPEN_FLAGS = os.O_NOFOLLOW | os.O_NONBLOCK

MAX_RULE_BYTES = 100_000
MAX_WILDCARDS = 3
"""A rule with more is skipped: the time of a match grows with the path's length to this power."""

IgnoreRule = tuple[re.Pattern[str], bool]
"""A pattern, and whether it ignores what it matches or keeps it."""


def read_start(path: str, limit: int, dir_fd: int | None = None) -> bytes:
    """Return at most `limit` bytes of an ordinary file. Raises `OSError` for a link, a pipe or the like."""
    handle = os.open(path, os.O_RDONLY | OPEN_FLAGS, dir_fd=dir_fd)
    try:
        status = os.fstat(handle)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL), path)
        content = b""
        while more := os.read(handle, min(limit - len(content), max(status.st_size, 4096))):
            content += more
        return content
    finally:
        os.close(handle)


class IgnoreRules:
    """The `.gitignore` files of a tree, each read when it is first needed. `defaults` come before them."""

    def __init__(self, root: str, defaults: str = "") -> None:
        self._root, self._defaults = root, defaults
        self._rules: dict[str, list[IgnoreRule]] = {}

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        """As in git, the last rule that matches decides, and a deeper file's rules come later.

        The path is relative, with forward slashes.
        """
        parts = path.split("/")
        for depth in reversed(range(len(parts))):
            inner = "/".join(parts[depth:]) + ("/" if is_folder else "")
            for pattern, is_ignored in reversed(self._rules_in("/".join(parts[:depth]))):
                if pattern.search(inner):
                    return is_ignored
        return False

    def _rules_in(self, folder: str) -> list[IgnoreRule]:
        if folder not in self._rules:
            text = ""
            with suppress(OSError):
                content = read_start(f"{self._root}/{folder}/.gitignore", MAX_RULE_BYTES)
                text = content.decode("utf-8-sig", "surrogateescape")
            self._rules[folder] = _compile(text if folder else f"{self._defaults}\n{text}")
        return self._rules[folder]


@lru_cache(maxsize=256)
def _compile(text: str) -> list[IgnoreRule]:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern  # Slow to import, and rarely needed.

    rules = []
    for line in text.splitlines():
        if len(re.findall(r"\*+", line)) <= MAX_WILDCARDS:
            with suppress(ValueError, re.error):  # Git skips a malformed line too.
                rule = GitIgnoreBasicPattern(line)
                if rule.include is not None and rule.regex:
                    rules.append((rule.regex, rule.include))
    return rules
