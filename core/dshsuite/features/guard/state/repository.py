"""What a git repository holds: which files are saved in it, and which commits a ref keeps alive."""

import hashlib
import os
import re
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from dshsuite.features.guard.acts import LostFile
from dshsuite.home.untrusted import IgnoreRules, read_start
from dshsuite.trees.git_index import GitIndex, read_index

if TYPE_CHECKING:
    from dulwich.objects import Commit

MAX_HASHED_BYTES = 8 * 2**20
"""A larger file counts as changed if its time or size differs from the index."""
MAX_CONTROL_BYTES = 64 * 2**20
MAX_EXCLUDE_BYTES = 100_000

_STEP = re.compile(r"([~^])(\d*)")
_head_blobs_of: dict[bytes, dict[str, bytes]] = {}
"""The files of the latest tree that was read, by the id of that tree."""


def matches_blob(content: bytes, blobs: Collection[bytes]) -> bool:
    """Whether `content` is that of one of the blobs, as it is or with git's line endings."""
    for blob in blobs:
        digest = hashlib.sha1 if len(blob) == 20 else hashlib.sha256
        for form in {content, content.replace(b"\r\n", b"\n")}:
            if digest(b"blob %d\0%b" % (len(form), form)).digest() == blob:
                return True
    return False


class Repository:
    """A work tree with its repository, which may be a linked worktree or a submodule."""

    def __init__(self, root: str) -> None:
        from dulwich.repo import Repo  # Slow to import, and most sessions never need it.

        self.root = root
        _refuse_special_files(f"{root}/.git")
        self._repo = Repo(root)

    def close(self) -> None:
        self._repo.close()

    @cached_property
    def index(self) -> GitIndex:
        return read_index(f"{self._repo.controldir()}/index", self._repo.object_format.oid_length)

    @cached_property
    def ignore_rules(self) -> IgnoreRules:
        excluded = b""
        with suppress(OSError):
            excluded = read_start(f"{self._repo.commondir()}/info/exclude", MAX_EXCLUDE_BYTES)
        return IgnoreRules(self.root, excluded.decode("utf-8-sig", "replace") + "\n")

    def relative(self, path: str) -> str:
        return path[len(self.root) + 1 :]

    def changed_files(self, paths: Iterable[str], *, since_commit: bool = False) -> Iterator[LostFile]:
        """The tracked `paths` that differ from the index, or with `since_commit` from HEAD."""
        index, root = self.index, self.root
        staged = self._staged if since_commit else {}
        for path in paths:
            try:
                status = os.lstat(f"{root}/{path}")
            except (FileNotFoundError, NotADirectoryError):
                continue
            modified_at, size, blob = index.entries[path]
            # A file that was written in the same tick as the index may have changed after it.
            is_as_staged = modified_at == status.st_mtime_ns < index.written_at and size == status.st_size
            if (is_as_staged and path not in staged) or not (stat.S_ISREG(status.st_mode) and status.st_size):
                continue
            file = LostFile(f"{root}/{path}", status.st_mtime, staged.get(path, (blob,)))
            content = read_start(file.path, status.st_size) if status.st_size <= MAX_HASHED_BYTES else None
            if content is None or not matches_blob(content, file.blobs):
                yield file

    @property
    def _staged(self) -> dict[str, tuple[bytes, ...]]:
        """The files whose staged content differs from HEAD's, each with its blob in HEAD if it has one."""
        from dulwich.object_store import iter_tree_contents

        head = self.commit("HEAD")
        if head is None:
            return dict.fromkeys(self.index.entries, ())
        if head.tree.decode() == self.index.tree.hex():
            return {}
        committed = _head_blobs_of.get(head.tree)
        if committed is None:
            entries = iter_tree_contents(self._repo.object_store, head.tree)
            committed = {os.fsdecode(each.path): bytes.fromhex(each.sha.decode()) for each in entries}
            _head_blobs_of.clear()
            _head_blobs_of[head.tree] = committed
        return {
            path: (committed[path],) if path in committed else ()
            for path, (_time, _size, blob) in self.index.entries.items()
            if committed.get(path) != blob
        }

    # Before Python 3.12 a cached property has one lock for all instances, which a hung read would keep.
    @property
    def refs(self) -> dict[str, bytes]:
        """The commit or tag of each ref, by its full name."""
        refs = self._repo.refs.as_dict()
        return {name.decode(errors="replace"): target for name, target in refs.items() if name != b"HEAD"}

    @property
    def branch(self) -> str:
        """The full name of the ref that is checked out. `HEAD` if that is detached."""
        from dulwich.refs import HEADREF

        return self._repo.refs.follow(HEADREF)[0][-1].decode(errors="replace")

    def commit(self, revision: str) -> "Commit | None":
        """The commit that a name or an id means, with any `~` and `^` after it. None if it is not known."""
        from dulwich.objectspec import parse_commit

        name = re.split(r"[~^]", revision)[0]
        try:
            commit = parse_commit(self._repo, "HEAD" if name == "@" else name)
            for operator, digits in _STEP.findall(revision):
                count = int(digits or 1)
                for parent in [0] * count if operator == "~" else [count - 1][:count]:
                    commit = parse_commit(self._repo, commit.parents[parent])
        except (KeyError, IndexError, ValueError):
            return None
        return commit

    def has_commits_only_in(self, dropped: Iterable[str], kept: Iterable[str]) -> bool:
        """Whether one of the revisions in `dropped` leads to a commit that none of those in `kept` does."""
        from dulwich.walk import Walker

        include, exclude = (
            {commit.id for commit in map(self.commit, revisions) if commit} for revisions in (dropped, kept)
        )
        if include <= exclude:
            return False
        return any(True for _ in Walker(self._repo.object_store, list(include), list(exclude), max_entries=1))

    def has_unpushed_commits(self) -> bool:
        local = [name for name in self.refs if name.startswith(("refs/heads/", "refs/stash"))]
        return self.has_commits_only_in(
            local, [name for name in self.refs if name.startswith("refs/remotes/")]
        )


def _refuse_special_files(folder: str) -> None:
    """dulwich would block on a pipe, and reads these files whole."""
    with suppress(NotADirectoryError):  # A worktree or submodule, whose `.git` is a file.
        for name in ("HEAD", "config", "packed-refs", "commondir", "shallow"):
            with suppress(FileNotFoundError):
                status = os.stat(f"{folder}/{name}")
                if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_CONTROL_BYTES:
                    raise ValueError(f"{folder}/{name} is no ordinary file")
