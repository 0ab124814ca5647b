"""Paths as a command names them, in one form for every platform."""

import glob
import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Self

from dshsuite.features.guard.syntax.shell import LISTING, unnumbered
from dshsuite.home import Home

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/|[$%]")
_IN_TEMPORARY = re.compile(
    r"""( (?: (?:/private)? (?: /tmp | /var/tmp | /var/folders/[^/]+/[^/]+/T ) | /dev/shm | %TE?MP%
            | [a-z]:/ (?: Users/[^/]+/AppData/Local | Windows ) /Temp
          ) / ([^/]+) )""",
    re.VERBOSE | re.IGNORECASE,
)
_NO_NAME = re.compile(r"(\$\{?\w+\}?|‹list›|[*?.])*")


def slashed(path: object) -> str:
    return str(path).replace("\\", "/")


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


@dataclass(frozen=True)
class Place:
    """Where a call is made. All paths are absolute, with forward slashes."""

    cwd: str
    project: str
    user_home: str
    dsh_home: str

    @classmethod
    def of(cls, home: Home, project: str | None = None, cwd: str | None = None) -> Self:
        """With no project, the current folder is one."""
        folder = project or Path.cwd()
        user_home = os.path.expanduser("~")  # noqa: PTH111 - pathlib raises where the user has no home
        return cls(*map(slashed, (cwd or folder, folder, user_home, home.root)))

    @property
    def suite(self) -> str:
        return f"{self.dsh_home}/suite"

    def resolve(self, path: str, cwd: str) -> str:
        """A path that starts with an unknown variable keeps it as its root."""
        path = slashed(path)
        if path == "~" or path.startswith("~/"):
            path = self.user_home + path[1:]
        return posixpath.normpath(path if _ABSOLUTE.match(path) else f"{cwd}/{path}")

    def shorten(self, path: str) -> str:
        """`path` from the home or the project on, so that the names of folders above match no rule.

        DSH's home gets its usual name, wherever it lies.
        """
        if path.startswith(f"{self.dsh_home}/") and not self.project.startswith(f"{self.dsh_home}/"):
            return f"~/.dsh{path[len(self.dsh_home) :]}"
        if self.project != self.user_home and path.startswith(f"{self.project}/"):
            return path[len(self.project) + 1 :]
        return f"~{path[len(self.user_home) :]}" if path.startswith(f"{self.user_home}/") else path

    def is_temporary(self, path: str) -> bool:
        """Whether `path` lies in a temporary folder, apart from the project and the homes.

        The temporary folder itself does not count, nor `*` in it: other programs keep their files there.
        """
        return self._is_scratch(path) and self._is_scratch(real_path(path))

    def _is_scratch(self, path: str) -> bool:
        found = _IN_TEMPORARY.match(unnumbered(path))
        if not found or _NO_NAME.fullmatch(found[2]):
            return False
        ours = (self.project, self.user_home, self.dsh_home)
        return not any(
            is_within(path, folder) or _reaches(found[1], folder, or_above=True) for folder in ours
        )

    def is_in_suite(self, path: str, *, or_above: bool = False) -> bool:
        """Whether `path`, which may hold wildcards or lead through a link, reaches our own folder."""
        return _reaches(path, self.suite, or_above) or _reaches(
            real_path(path), _real_folder(self.suite), or_above
        )

    def is_listed(self, path: str, patterns: Iterable[str]) -> bool:
        """Whether `path` really lies in or at something that one of `patterns` matches."""
        root = glob.escape(real_path(self.project))
        path = real_path(unnumbered(path)).removesuffix(f"/{LISTING}")
        if "$" in path or "‹" in path:
            return False
        wanted = (self.resolve(pattern, root) for pattern in patterns)
        return any(fnmatchcase(path, each) or fnmatchcase(path, f"{each}/*") for each in wanted)


def real_path(path: str) -> str:
    """`path` with its links resolved."""
    return path if path.startswith(("$", "%")) or "\0" in path else slashed(os.path.realpath(path))


_real_folder = lru_cache(maxsize=8)(real_path)


def _reaches(path: str, folder: str, or_above: bool) -> bool:
    given = unnumbered(path).replace(LISTING, "*").rstrip("/").casefold().split("/")
    wanted = folder.casefold().split("/")
    return (or_above or len(given) >= len(wanted)) and all(map(_glob_matches, given, wanted))


def _glob_matches(pattern: str, name: str) -> bool:
    """As in a shell, a wildcard does not match a leading dot."""
    if pattern == name:
        return True
    return (
        glob.has_magic(pattern)
        and name.startswith(".") <= pattern.startswith(".")
        and fnmatchcase(name, pattern)
    )
