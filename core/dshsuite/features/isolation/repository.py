"""Gives a copy a git repository of its own, by reading and writing files. Git itself is never run."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from dshsuite.home.paths import typed_path
from dshsuite.home.untrusted import read_start
from dshsuite.trees.git_index import read_index

MAX_CONTROL_BYTES = 1_000_000
INNER_FOLDER = ".dshsuite"
"""Holds the repository of a session in a subfolder, since the sandbox lets it write nowhere above."""

_SHARED = ("hooks", "info", "packed-refs", "refs", "reftable", "shallow")
_OWN = ("HEAD", "index", "sharedindex.*", "info/sparse-checkout")
_WORK_TREE_SETTING = re.compile(rb"^[ \t]*(worktree|bare)[ \t]*=.*\n?", re.IGNORECASE | re.MULTILINE)


class GitFolders(NamedTuple):
    own: Path
    common: Path
    """Another folder than `own` only in a linked worktree."""

    @classmethod
    def of(cls, root: Path) -> Self | None:
        """Return those of the work tree at `root`, if it is one."""
        own = root / ".git"
        pointer = _read(own).removeprefix(b"gitdir:").strip()
        if pointer:
            own = root / os.fsdecode(pointer)
        if not os.path.isfile(own / "HEAD"):  # noqa: PTH113 - pathlib raises on a malformed path
            return None
        common = own / os.fsdecode(_read(own / "commondir").strip().replace(b"\0", b""))
        return cls(typed_path(own), typed_path(common))

    def tracked_paths(self) -> list[str]:
        """Return the paths in the index, unchecked. An index that cannot be read has none."""
        is_sha256 = re.search(rb"objectformat\s*=\s*sha256", _read(self.common / "config"), re.IGNORECASE)
        with suppress(OSError, ValueError):
            return read_index(str(self.own / "index"), 32 if is_sha256 else 20).paths
        return []

    def exclude_rules(self) -> str:
        return _read(self.common / "info/exclude").decode("utf-8-sig", "surrogateescape")

    def tips(self) -> dict[str, str]:
        """Return the commit of `HEAD`, of each branch and of the stash."""
        packed = os.fsdecode(_read(self.common / "packed-refs"))
        tips = {name: commit for commit, name in re.findall(r"^(\w+) (refs/heads/\S+)", packed, re.MULTILINE)}
        for file in (*self.common.glob("refs/heads/**/*"), self.common / "refs/stash"):
            commit = _read(file).decode(errors="replace").strip()
            if commit:
                tips[file.relative_to(self.common).as_posix()] = commit
        head = _read(self.own / "HEAD").decode(errors="replace").strip()
        return tips | {"HEAD": tips.get(head.removeprefix("ref: "), head)}


def clone(source: GitFolders, root: Path, folder: Path) -> None:
    """Give the copy at `root`, whose session works in `folder`, the source's branches, index and settings."""
    target = root / ".git" if folder == root else folder / INNER_FOLDER / ".git"
    for name in ("objects/info", "refs", "info"):
        (target / name).mkdir(parents=True, exist_ok=True)
    for origin, patterns in ((source.common, _SHARED), (source.own, _OWN)):
        for found in (path for pattern in patterns for path in origin.glob(pattern)):
            _copy(found, target / found.relative_to(origin))
    (target / "refs/stash").unlink(missing_ok=True)
    (target / "config").write_bytes(_WORK_TREE_SETTING.sub(b"", _read(source.common / "config")))
    objects = source.common / "objects"
    if _is_hidden_in_sandbox(objects):
        _copy(objects, target / "objects")
    else:  # Not hard links, through which a sandboxed command could change the project's objects.
        (target / "objects/info/alternates").write_bytes(os.fsencode(objects.as_posix()) + b"\n")
    if folder != root:
        (root / ".git").write_bytes(b"gitdir: %b\n" % os.fsencode(target.relative_to(root).as_posix()))
        (target.parent / ".gitignore").write_bytes(b"*\n")


def _is_hidden_in_sandbox(path: Path) -> bool:
    """Return whether commands cannot see the path. Under bubblewrap, DSH gives them an empty `/tmp`."""
    return path.is_relative_to("/tmp") and shutil.which("bwrap") is not None


def _copy(source: Path, target: Path) -> None:
    """Copy ordinary files and folders. A link to a file becomes a file, and a link to a folder is skipped."""
    with suppress(FileNotFoundError):  # Git may be at work in the project.
        if source.is_dir() and not source.is_symlink():
            target.mkdir(exist_ok=True)
            for entry in source.iterdir():
                _copy(entry, target / entry.name)
        elif source.is_file() and source.suffix != ".lock":
            shutil.copy2(source, target)  # With its time, by which git judges the entries of an index.


def _read(file: Path) -> bytes:
    with suppress(OSError):
        return read_start(str(file), MAX_CONTROL_BYTES)
    return b""
