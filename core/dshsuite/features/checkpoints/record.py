"""One session's checkpoints, as the panel, the CLI and the slash commands use them."""

import os
import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import DecodeError, Struct
from msgspec.structs import replace

from dshsuite.contracts.files import RESTORE_ENTRY, is_work
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.checkpoints.caveats import Caveat, caveats_of
from dshsuite.features.checkpoints.history import (
    FileChange,
    RecordedEdit,
    file_changes,
    recorded_edits,
    without_implied_folders,
)
from dshsuite.features.checkpoints.plans import RestorePlan, plan_restore, plan_undo, worth_listing
from dshsuite.features.checkpoints.recorder import Recorder
from dshsuite.features.checkpoints.restoring import RestoreOutcome, carry_out
from dshsuite.features.checkpoints.settings import CheckpointLimits
from dshsuite.features.checkpoints.since import changes_in
from dshsuite.features.checkpoints.store import CheckpointStore, store_file
from dshsuite.features.checkpoints.tables import CheckpointTables
from dshsuite.features.checkpoints.texts import restore_notice
from dshsuite.features.checkpoints.writers import host_names, writers_of
from dshsuite.home import Home
from dshsuite.home.paths import typed_path
from dshsuite.i18n import _, phrase
from dshsuite.store.database import Database, is_damage
from dshsuite.store.journal import Journal
from dshsuite.trees.diffs import EditDiff, diffs_of
from dshsuite.trees.versions import is_within
from dshsuite.trees.workspace import WorkspaceFolder


class SessionChanges(Struct, frozen=True):
    """All that is known of a session's changes at one moment."""

    edits: list[RecordedEdit] = []
    caveats: list[Caveat] = []
    can_undo: bool = False

    @property
    def turns(self) -> list[int]:
        """Those that changed something, or may have."""
        return sorted({each.turn for each in self.edits} | {each.turn for each in self.caveats if each.turn})

    def files(self, turn: int | None = None) -> list[FileChange]:
        return without_implied_folders(file_changes(self.edits, turn))

    def caveats_on(self, turn: int | None = None) -> list[Caveat]:
        """Return each caveat of the turn, or of the session, once."""
        chosen = (each for each in self.caveats if turn is None or each.turn in (turn, None))
        return list({repr(each.text): each for each in chosen}.values())


class SessionRecord:
    """Each method opens the store for itself, so any thread may call it."""

    def __init__(self, home: Home, db: Database, session: str, folder: str | None) -> None:
        """`session` is a root, and `folder` the one that it was started in."""
        self.session = session
        self.root = str(typed_path(folder)) if folder else ""
        self._home, self._db = home, db
        self._tables = CheckpointTables(db)
        self._file = store_file(home, self.root)

    def changes(self) -> SessionChanges:
        if not self._file.exists():
            return SessionChanges([], caveats_of(self._home, self._tables, None, self.session))
        with self._store() as store:
            caveats = caveats_of(self._home, self._tables, store, self.session)
            can_undo = store.latest_restore(self.session) is not None
            return SessionChanges(recorded_edits(store, self.session), caveats, can_undo)

    def catch_up(self, limits: CheckpointLimits) -> None:
        """Record what the session's open commands have done, whether they still run or their DSH died."""
        if not (self._file.exists() and Path(self.root).is_dir()):
            return
        with self._store() as store:
            if any(writer.session == self.session for writer in writers_of(store)):
                folder, running = WorkspaceFolder.at(self.root, self._home), host_names(self._home).values()
                Recorder(store, folder, limits, lambda host: host in running).walk()

    def revision(self) -> object:
        """Return a value that differs whenever the edits do, and is far quicker to get."""
        if not self._file.exists():
            return caveats_of(self._home, self._tables, None, self.session)
        with self._store() as store:
            query = "SELECT count(*), max(id), sum(is_unfinished) FROM steps WHERE session = ?"
            steps = store.db.execute(query, self.session).fetchone()
            return steps, caveats_of(self._home, self._tables, store, self.session)

    def diffs(self, changes: Collection[FileChange]) -> Iterator[list[EditDiff]]:
        """Yield the diffs of each change in turn."""
        if changes:
            with self._store() as store:
                yield from (diffs_of(store, change.edits) for change in changes)

    def plan(self, turn: int | None = None, paths: Collection[str] = ()) -> RestorePlan:
        """Plan to take back a turn or the whole session; with `paths` of the workspace, only those."""
        changes = file_changes(self.changes().edits, turn)
        if not changes:
            return RestorePlan(self.session, (), turn=turn)
        with self._store() as store:
            return replace(
                plan_restore(store, self._existing_root(), self.session, changes, paths), turn=turn
            )

    def plan_periods(self, periods: Collection[tuple[float, float]]) -> RestorePlan:
        """Plan to take back the work that was done between pairs of marks. Caches and logs stay."""
        if not self._file.exists():
            return RestorePlan(self.session, ())
        with self._store() as store:
            changes = changes_in(store, self.session, periods)
            work = [each for each in changes if is_work(each.path) and is_work(f"{each.path}/")]
            return plan_restore(store, self._existing_root(), self.session, work)

    def plan_typed(
        self, turn: int | None, typed: Collection[str], *, is_undo: bool, typed_in: Path | None = None
    ) -> RestorePlan:
        """Plan what a user has typed. Paths start from `typed_in` if that is in the workspace."""
        if is_undo:
            if turn or typed:
                raise UsageError(_("An undo takes back the whole of the last restore. Name no turn or path."))
            return self.plan_undo()
        changed = [change.path for change in file_changes(self.changes().edits, turn)]
        paths = [self._locate(text, typed_path(typed_in or self.root)) for text in typed]
        for text, path in zip(typed, paths, strict=True):
            if path is None or not any(is_within(each, path) for each in changed):
                raise Refusal(_("{path} is not among these changes.", path=text))
        return self.plan(turn, [path for path in paths if path is not None])

    def plan_undo(self) -> RestorePlan:
        plan = None
        if self._file.exists():
            with self._store() as store:
                plan = plan_undo(store, self._existing_root(), self.session)
        if plan is None:
            raise Refusal(_("This session has no restore to undo."))
        return plan

    def carry_out(self, plan: RestorePlan) -> RestoreOutcome:
        at = time.time_ns()
        # The agent must hear of a restore that is killed half-way, too.
        self._tables.set_notice(self.session, at, restore_notice(plan, plan.possible))
        try:
            with self._store() as store:
                outcome = carry_out(store, self._existing_root(), plan)
        except Refusal:
            self._tables.set_notice(self.session, at, None)
            raise
        if outcome.failed:
            self._tables.set_notice(self.session, at, restore_notice(plan, outcome.done))
        count = len(worth_listing(outcome.done))
        if count:
            text = (
                phrase("you undid a restore; files: {count}", count=count)
                if plan.undoes
                else phrase("you took back changes; files: {count}", count=count)
            )
            Journal(self._db).record(self.session, RESTORE_ENTRY, text)
        return outcome

    def _locate(self, typed: str, current: Path) -> str | None:
        """Return a path relative to the workspace, or None for one outside. A final link is not followed."""
        start = current if current.is_relative_to(self.root) else self.root
        full = Path(os.path.normpath(Path(start, os.path.expanduser(typed))))  # noqa: PTH111 - `~nobody`
        for place in (full, typed_path(full.parent) / full.name, typed_path(full)):
            if place.is_relative_to(self.root):
                return "/".join(place.relative_to(self.root).parts)
        return None

    def _existing_root(self) -> str:
        if not Path(self.root).is_dir():
            raise Refusal(_("{folder} is gone. Make it again to restore files into it.", folder=self.root))
        return self.root

    @contextmanager
    def _store(self) -> Iterator[CheckpointStore]:
        try:
            with closing(CheckpointStore(self._file)) as store:
                yield store
        except (sqlite3.Error, DecodeError) as error:
            if is_damage(error) or isinstance(error, DecodeError):
                raise Refusal(_("The checkpoints in {file} are damaged.", file=self._file)) from None
            raise Refusal(_("The checkpoints cannot be used: {error}", error=error)) from None
