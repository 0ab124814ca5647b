"""The calls that may be changing files now, and which of them made a change."""

import re
from collections.abc import Callable, Collection
from functools import cached_property

from msgspec import Struct, msgpack

from dshsuite.features.checkpoints.snapshots import is_in_snapshot
from dshsuite.features.checkpoints.store import CheckpointStore
from dshsuite.home import Home
from dshsuite.home.hosts import read_notes
from dshsuite.trees.disk import EntryPlace, status_at
from dshsuite.trees.survey import is_after
from dshsuite.trees.versions import PathEdit, Version

_COPYING = {"cp", "rsync", "scp", "tar", "unzip", "7z", "wget", "curl", "Copy-Item", "Expand-Archive"}
"""These make files that keep the time of their original."""
_MOVING = {"mv", "move", "Move-Item", "--remove-source-files"}


class WritingCall(Struct, frozen=True, dict=True):
    agent: str
    call: str
    session: str
    """The agent's root."""
    turn: int
    """The root's turn."""
    host: str = ""
    path: str | None = None
    """Set for a call that writes this file and nothing else. Any other counts as a command."""
    command: str = ""
    is_unattended: bool = False
    """It runs in the background, or its end was missed, so the user may have written as well."""
    before: dict[str, Version | None] = {}
    """What `path` and its folders held when it began."""
    began_ns: int = 0

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(re.findall(r"[\w.+@-]+", self.command))

    def names(self, edit: PathEdit) -> bool:
        """Whether the command holds the file's name or, for a deletion, that of one of its folders."""
        parts = edit.path.split("/")
        return not self._words.isdisjoint(parts[-1:] if edit.after else parts)

    def surely_made(self, edit: PathEdit) -> bool:
        """Whether the edit is its own even with the user at work. `node app.js` edits no `app.js`."""
        if edit.before is None or edit.after is None:
            return self.names(edit)
        name = re.escape(edit.path.rpartition("/")[2])
        return bool(re.search(rf""">\s*["']?(\S*/)?{name}(?![\w.])""", self.command))

    @property
    def only_copies(self) -> bool:
        return bool(self._words & _COPYING) and not self._words & _MOVING

    def sources_of(self, path: str) -> list[str]:
        """Return the operands of each `mv` in the command that may have put something at `path`."""
        parts = {"*", *path.split("/")}
        moves = re.findall(r"\bmv ([^;&|\n]+)", self.command)
        naming = (move for move in moves if parts.intersection(re.findall(r"[\w.+@-]+|\*", move)))
        return [word.removeprefix("./") for move in naming for word in re.findall(r"[\w./*+@-]+", move)]


CallFilter = Callable[[WritingCall], bool]


def host_names(home: Home) -> dict[int, str]:
    """Return a name for each DSH process by its id. Unlike the id, it is never used again."""
    return {note.id: f"{note.id}:{note.started_at}" for note in read_notes(home) if note.is_running}


_decode_call = msgpack.Decoder(WritingCall).decode


def writers_of(store: CheckpointStore) -> list[WritingCall]:
    return [_decode_call(writer) for (writer,) in store.db.execute("SELECT writer FROM writers")]


def owners_of(edit: PathEdit, commands: Collection[WritingCall]) -> tuple[dict[str, int], bool]:
    """Return the turn of each session that may have made the edit, and whether that is certain.

    Where several could have, a command that names the file is taken to be the one.
    """
    naming = [command for command in commands if command.names(edit)]
    owners = {command.session: command.turn for command in naming or commands}
    own = (command for command in commands if command.session in owners)
    is_sure = any(not command.is_unattended or command.surely_made(edit) for command in own)
    return owners, len(owners) == 1 and is_sure


def may_be_moved_in(store: CheckpointStore, root: str, path: str, commands: Collection[WritingCall]) -> bool:
    """Whether a file's new content may be the only copy of something that was never saved.

    It is so if the content is older than the commands, or one of them moves files out of an ignored folder.
    """
    status = status_at(EntryPlace(f"{root}/{path}"))
    if status is None or all(command.only_copies for command in commands):
        return False
    if not is_after(status.st_mtime_ns, min(command.began_ns for command in commands)):
        return True
    return any(not is_in_snapshot(store, each) for command in commands for each in command.sources_of(path))
