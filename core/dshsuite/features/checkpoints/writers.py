"""The calls that may be changing files now, and which of them made a change."""

import os
import re
import sys
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from stat import S_ISDIR

from msgspec import Struct, msgpack

from dshsuite.features.checkpoints.store import CheckpointStore
from dshsuite.features.checkpoints.survey import changed_after
from dshsuite.home import Home
from dshsuite.home.hosts import read_notes
from dshsuite.trees.disk import EntryPlace, status_at
from dshsuite.trees.versions import PathEdit, Version, ancestors


class WritingCall(Struct, frozen=True, dict=True):
    agent: str
    call: str
    session: str
    """The agent's root."""
    turn: int
    """The root's turn."""
    host: str = ""
    path: str | None = None
    """Set for a tool that writes this file and nothing else. Any other call counts as a command."""
    command: str = ""
    is_unattended: bool = False
    """It goes on between turns, or its end was missed, so the user may have written as well."""
    before: dict[str, Version | None] = {}
    """What `path` and its folders held when it began."""
    unwatched_ns: tuple[int, int] | None = None
    """If it began without a walk of its own: the time of the last walk, and of its start."""
    cwd: str = ""
    """Where the command runs, if not in the workspace's root."""

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(re.findall(r"[\w.+@-]+", self.command))

    def names(self, edit: PathEdit) -> bool:
        """Whether the command holds the file's name or, for a deletion, that of one of its folders."""
        parts = edit.path.split("/")
        return not self._words.isdisjoint(parts[-1:] if edit.after else parts)

    def may_name_change(self, root: str, since_ns: int) -> bool:
        """Whether the command holds a wildcard, a folder of the workspace, or a file changed since then."""
        if "*" in self.command:
            return True
        command = self.command.replace(f"cd {root} &&", "")
        quoted = re.findall(r"""(?<=["'])[^"'\n]+(?=["'])""", command)
        for word in {*quoted, *re.findall(r"[\w./+@-]+", command)}:
            path = Path(self.cwd or root, word)
            if path.is_relative_to(root):
                with suppress(OSError, ValueError):
                    status = path.stat()
                    if S_ISDIR(status.st_mode) or max(status.st_mtime_ns, status.st_ctime_ns) > since_ns:
                        return True
        return False


def host_names(home: Home) -> dict[int, str]:
    """Return a name for each DSH process by its id. Unlike the id, it is never used again."""
    return {note.id: f"{note.id}:{note.started_at}" for note in read_notes(home) if note.is_running}


_decode_call = msgpack.Decoder(WritingCall).decode


def writers_of(store: CheckpointStore) -> list[WritingCall]:
    return [_decode_call(writer) for (writer,) in store.db.execute("SELECT writer FROM writers")]


def owners_of(root: str, edit: PathEdit, commands: Collection[WritingCall]) -> tuple[dict[str, int], bool]:
    """Return the turn of each session that may have made the edit, and whether that is certain.

    Where several could have, a command that names the file is taken to be the one.
    """
    possible = [command for command in commands if not _is_older(root, edit, command)]
    naming = [command for command in possible if command.names(edit)]
    owners = {command.session: command.turn for command in naming or possible}
    is_attended = not all(command.is_unattended for command in possible)
    return owners, len(owners) == 1 and (is_attended or bool(naming))


def _is_older(root: str, edit: PathEdit, command: WritingCall) -> bool:
    """Whether the system's times prove that the edit came between the last walk and the command's start."""
    if command.unwatched_ns is None or sys.platform == "win32":  # There a move changes no time.
        return False
    walked, began = command.unwatched_ns
    # A folder's time shows a file that was moved with it, or deleted from it.
    found = [status_at(EntryPlace(f"{root}/{path}")) for path in (*ancestors(edit.path), edit.path)]
    statuses = [status for status in found if status] or [os.lstat(root)]
    own = found[-1]
    if own and changed_after(own, walked):
        # A folder that has only gained or lost another entry says nothing. A move sets its ctime alone.
        statuses = [own, *(status for status in statuses if status.st_ctime_ns != status.st_mtime_ns)]
    latest = max(statuses, key=lambda status: status.st_ctime_ns)
    return changed_after(latest, walked) and not changed_after(latest, began)
