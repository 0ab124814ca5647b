"""Decides whose a change is: each one found belongs to the calls that were running when it happened."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from msgspec import Struct, msgpack
from msgspec.structs import replace

from dshsuite.features.checkpoints.settings import CheckpointLimits
from dshsuite.features.checkpoints.snapshots import WorkspaceFolder, is_in_snapshot, observe, take_snapshot
from dshsuite.features.checkpoints.store import CheckpointStore, encode
from dshsuite.features.checkpoints.versions import Edit, Version, ancestors, is_folder, split
from dshsuite.i18n import Phrase

QUICK_WALK_SECONDS = 0.03
"""A walk that takes less is repeated before every command."""
REUSE_FACTOR = 20
"""A slower one serves for this many times as long as it took."""


class Writer(Struct, frozen=True, dict=True):
    """A call that may be changing files."""

    agent: str
    call: str
    session: str
    """The agent's root."""
    turn: int
    """The root's turn."""
    host: int = 0
    path: str | None = None
    """Set for a tool that writes this file and nothing else."""
    command: str = ""
    is_unattended: bool = False
    """It goes on between turns, or its end was missed, so the user may have written as well."""
    before: dict[str, Version | None] = {}
    """What `path` and its folders held when it began."""

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(re.findall(r"[\w.+@-]+", self.command))

    def names(self, path: str) -> bool:
        return split(path)[1] in self._words


_decode_writer = msgpack.Decoder(Writer).decode


def writers_of(store: CheckpointStore) -> list[Writer]:
    return [_decode_writer(writer) for (writer,) in store.db.execute("SELECT writer FROM writers")]


def add_step(store: CheckpointStore, session: str, turn: int | None) -> int:
    """A step with no turn is a restore."""
    query = "INSERT INTO steps (session, at, turn) VALUES (?, ?, ?) RETURNING id"
    return int(store.db.value(query, session, time.time(), turn))


def add_edit(store: CheckpointStore, step: int, edit: Edit, *, is_certain: bool = True) -> None:
    """If the step has an edit of the path already, that keeps its `before`."""
    store.db.execute(
        "INSERT INTO edits VALUES (?, ?, ?, ?, ?, NULL) ON CONFLICT DO UPDATE SET after = excluded.after",
        *(step, os.fsencode(edit.path), encode(edit.before), encode(edit.after), is_certain),
    )


class Recorder:
    """A method that may walk returns why the workspace was refused, if it was."""

    def __init__(
        self,
        store: CheckpointStore,
        folder: WorkspaceFolder,
        limits: CheckpointLimits,
        is_running: Callable[[int], bool] = lambda _host: True,
    ) -> None:
        self.store, self.folder, self.limits = store, folder, limits
        self.walked_at_ns = 0
        self._is_running = is_running
        self._fresh_until = 0.0

    def begin(self, writer: Writer) -> Phrase | None:
        with self.store.db.transaction():
            others = [other for other in self._writers() if other.session != writer.session]
            refusal = None
            if writer.path:
                writer = replace(writer, before=self._observe_before(writer.path))
            else:
                refusal = self.walk() if others else self.refresh()
            self._put(writer)
            for other in others:
                self._note_overlap(writer, other)
                self._note_overlap(other, writer)
            return refusal

    def end(self, is_over: Callable[[Writer], bool]) -> Phrase | None:
        """Record what the writers that `is_over` picks have changed, and close them."""
        with self.store.db.transaction():
            over = [writer for writer in writers_of(self.store) if is_over(writer)]
            refusal = self.walk() if any(writer.path is None for writer in over) else None
            for writer in over:
                self._close(writer)
            return refusal

    def enter_turn(self, session: str, turn: int, *, is_over: bool) -> Phrase | None:
        """Tell the session's background jobs that one of its turns starts, or is over."""
        self._fresh_until = 0
        with self.store.db.transaction():
            jobs = [writer for writer in writers_of(self.store) if writer.session == session]
            refusal = self.walk() if any(job.path is None for job in jobs) else None
            for job in jobs:
                if self._is_running(job.host):
                    self._put(replace(job, turn=turn, is_unattended=is_over))
            return refusal

    def refresh(self) -> Phrase | None:
        """Walk, unless the tree is large and was walked a moment ago."""
        is_fresh = time.monotonic() < self._fresh_until and self.store.has_snapshot
        return None if is_fresh else self.walk()

    def walk(self) -> Phrase | None:
        started, self.walked_at_ns = time.monotonic(), time.time_ns()
        with self.store.db.transaction():
            snapshot = take_snapshot(self.store, self.folder, self.limits)
            writers = self._writers()
            self._attribute(snapshot.edits, writers)
            for writer in writers:
                if not self._is_running(writer.host):
                    self._close(writer)
        is_slow = snapshot.seconds >= QUICK_WALK_SECONDS
        self._fresh_until = time.monotonic() + snapshot.seconds * REUSE_FACTOR if is_slow else started
        return snapshot.refusal

    def _writers(self) -> list[Writer]:
        return [
            writer if self._is_running(writer.host) else replace(writer, is_unattended=True)
            for writer in writers_of(self.store)
        ]

    def _observe_before(self, path: str) -> dict[str, Version | None]:
        """What a running command has done to the path so far is that command's."""
        known = self.store.entry(path)
        is_known = is_in_snapshot(self.store, path)
        before = observe(self.store, self.folder.root, [path])
        if is_known and before[path] != known:
            self._attribute([Edit(path, known, before[path])], self._writers())
        return before

    def _close(self, writer: Writer) -> None:
        self.store.db.execute("DELETE FROM writers WHERE agent = ? AND call = ?", writer.agent, writer.call)
        if writer.path is None:
            return
        after = observe(self.store, self.folder.root, [writer.path])
        made = [Edit(path, None, after[path]) for path in ancestors(writer.path) if not writer.before[path]]
        own = Edit(writer.path, writer.before[writer.path], after[writer.path])
        edits = [edit for edit in (*made, own) if edit.before != edit.after and not is_folder(edit.before)]
        self._record(writer.session, writer.turn, [(edit, True) for edit in edits])

    def _attribute(self, edits: Iterable[Edit], writers: list[Writer]) -> None:
        """A change that no call could have made is the user's, and is recorded for nobody."""
        commands = [writer for writer in writers if writer.path is None]
        if not commands:
            return
        taken = {path for each in writers for path, was in each.before.items() if not is_folder(was)}
        found: dict[tuple[str, int], list[tuple[Edit, bool]]] = defaultdict(list)
        for edit in edits:
            if edit.path not in taken:
                owners, is_certain = _owners(edit.path, commands)
                for owner in owners.items():
                    found[owner].append((edit, is_certain))
        for (session, turn), own in found.items():
            self._record(session, turn, own)

    def _record(self, session: str, turn: int, edits: list[tuple[Edit, bool]]) -> None:
        if edits:
            step = add_step(self.store, session, turn)
            for edit, is_certain in edits:
                add_edit(self.store, step, edit, is_certain=is_certain)

    def _put(self, writer: Writer) -> None:
        self.store.db.execute(
            "REPLACE INTO writers VALUES (?, ?, ?)", writer.agent, writer.call, encode(writer)
        )

    def _note_overlap(self, writer: Writer, other: Writer) -> None:
        query = "REPLACE INTO remarks VALUES (?, ?, 'overlap', ?)"
        self.store.db.execute(query, writer.session, writer.turn, other.session)


def _owners(path: str, commands: list[Writer]) -> tuple[dict[str, int], bool]:
    """Return the turn of each session that may have changed the path, and whether that is certain.

    Where several could have, a command that names the file is taken to be the one.
    """
    naming = [command for command in commands if command.names(path)]
    owners = {command.session: command.turn for command in naming or commands}
    is_attended = not all(command.is_unattended for command in commands)
    return owners, len(owners) == 1 and (is_attended or bool(naming))
