"""Records what each call changed. A change belongs to the calls that were running when it happened."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection

from msgspec.structs import replace

from dshsuite.features.checkpoints.settings import CheckpointLimits
from dshsuite.features.checkpoints.snapshots import is_in_snapshot, observe, take_snapshot
from dshsuite.features.checkpoints.store import CheckpointStore, encode
from dshsuite.features.checkpoints.writers import (
    CallFilter,
    WritingCall,
    may_be_moved_in,
    owners_of,
    writers_of,
)
from dshsuite.i18n import Phrase
from dshsuite.trees.versions import PathEdit, Version, ancestors, is_folder
from dshsuite.trees.workspace import WorkspaceFolder


class Recorder:
    def __init__(
        self,
        store: CheckpointStore,
        folder: WorkspaceFolder,
        limits: CheckpointLimits,
        is_running: Callable[[str], bool] = lambda _host: True,
    ) -> None:
        self.store, self.folder, self.limits = store, folder, limits
        self.refusal: Phrase | None = None
        """Set while the workspace is past a limit. It is not walked again until the next turn."""
        self.walked_ns = 0
        self._is_running = is_running

    def begin(self, writer: WritingCall) -> None:
        with self.store.db.transaction():
            others = [each for each in writers_of(self.store) if each.session != writer.session]
            if writer.path:
                writer = replace(writer, before=self._observe_before(writer.path))
            else:
                self.walk()
            if writer.path or not self.refusal:
                self._put(replace(writer, began_ns=time.time_ns()))
            for other in others:
                if self._is_running(other.host):
                    self.store.remark(writer.session, writer.turn, "overlap", other.session)
                    self.store.remark(other.session, other.turn, "overlap", writer.session)

    def end(self, is_over: CallFilter) -> None:
        """Record what the calls that `is_over` picks have changed, and close them."""
        with self.store.db.transaction():
            over = [writer for writer in writers_of(self.store) if is_over(writer)]
            if any(writer.path is None for writer in over):
                self.walk()
            for writer in over:
                self._close(writer)

    def start_turn(self, session: str, turn: int, running: Collection[str]) -> None:
        """Give the session's `running` calls to the new turn. Its other ones ended unseen."""
        self.refusal = None
        own = [writer for writer in writers_of(self.store) if writer.session == session]
        if not own:
            return
        with self.store.db.transaction():
            for writer in own:
                self._put(replace(writer, is_unattended=True))
            self.walk()
            for writer in writers_of(self.store):
                if writer.session == session and writer.call in running:
                    self._put(replace(writer, turn=turn))
                elif writer.session == session:
                    self._close(writer)

    def leave_unattended(self, is_chosen: CallFilter) -> None:
        """Record what the chosen calls have done so far. From now on the user may be writing beside them."""
        chosen = [each for each in writers_of(self.store) if is_chosen(each) and not each.is_unattended]
        if chosen:
            with self.store.db.transaction():
                self.walk()
                for writer in chosen:
                    self._put(replace(writer, is_unattended=True))

    def walk(self) -> None:
        if self.refusal:
            return
        self.walked_ns = time.time_ns()
        with self.store.db.transaction():
            snapshot = take_snapshot(self.store, self.folder, self.limits)
            writers = self._writers()
            self._attribute(snapshot.edits, writers)
            for writer in writers:
                if not self._is_running(writer.host):
                    self._close(writer)
        self.refusal = snapshot.refusal

    def _writers(self) -> list[WritingCall]:
        return [
            writer if self._is_running(writer.host) else replace(writer, is_unattended=True)
            for writer in writers_of(self.store)
        ]

    def _observe_before(self, path: str) -> dict[str, Version | None]:
        """Look at the path first, so that a running command's changes to it stay that command's."""
        known, is_known = self.store.entry(path), is_in_snapshot(self.store, path)
        before = observe(self.store, self.folder.root, [path])
        if is_known and before[path] != known:
            self._attribute([PathEdit(path, known, before[path])], self._writers())
        return before

    def _close(self, writer: WritingCall) -> None:
        self.store.db.execute("DELETE FROM writers WHERE agent = ? AND call = ?", writer.agent, writer.call)
        if writer.path is None:
            return
        after = observe(self.store, self.folder.root, [writer.path])
        edits = [
            PathEdit(path, writer.before[path], after[path])
            for path in (*ancestors(writer.path), writer.path)
        ]
        own = [(edit, True) for edit in edits if edit.before != edit.after and not is_folder(edit.before)]
        self._record(writer.session, writer.turn, own)

    def _attribute(self, edits: list[PathEdit], writers: list[WritingCall]) -> None:
        """Record each edit for the calls that could have made it. One that none could is the user's."""
        commands = [writer for writer in writers if writer.path is None]
        of_tools = {path for each in writers for path, was in each.before.items() if not is_folder(was)}
        found: dict[tuple[str, int], list[tuple[PathEdit, bool]]] = defaultdict(list)
        replaced = {edit.before.digest for edit in edits if edit.before}
        for edit in edits:
            if commands and edit.path not in of_tools:
                owners, is_certain = owners_of(edit, commands)
                if edit.after and edit.after.digest and edit.after.digest not in replaced:
                    is_certain &= not may_be_moved_in(self.store, self.folder.root, edit.path, commands)
                for owner in owners.items():
                    found[owner].append((edit, is_certain))
        for (session, turn), own in found.items():
            self._record(session, turn, own)

    def _record(self, session: str, turn: int, edits: list[tuple[PathEdit, bool]]) -> None:
        if edits:
            step = self.store.add_step(session, turn)
            for edit, is_certain in edits:
                self.store.add_edit(step, edit, is_certain=is_certain)

    def _put(self, writer: WritingCall) -> None:
        self.store.db.execute(
            "REPLACE INTO writers VALUES (?, ?, ?)", writer.agent, writer.call, encode(writer)
        )
