"""Carries out a restore: first all that it will replace is saved, and only then is anything changed.

So a restore that is killed has lost nothing. Running it again completes it, and an undo takes back both runs.
"""

import os
import stat
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from dshsuite.features.checkpoints.history import edits_of_step
from dshsuite.features.checkpoints.plans import RestorePlan, Reversal
from dshsuite.features.checkpoints.snapshots import observe
from dshsuite.features.checkpoints.store import CheckpointStore
from dshsuite.i18n import Phrase, phrase
from dshsuite.trees import writing
from dshsuite.trees.disk import identity_of, place_of, read_path, status_at
from dshsuite.trees.versions import PathEdit, is_folder, split

_CHANGED_MEANWHILE = phrase("it changed after the preview")


class RestoreOutcome(Struct, frozen=True):
    done: tuple[Reversal, ...]
    failed: tuple[Reversal, ...]
    """Each has the reason as its `obstacle`."""


def carry_out(store: CheckpointStore, root: str, plan: RestorePlan) -> RestoreOutcome:
    run = _RestoreRun(store, root, plan)
    with store.durable_transaction():
        run.save_present()
    with store.db.transaction():  # It keeps out walks, which would give these changes to a running command.
        run.change_files()
        return run.finish()


class _RestoreRun:
    def __init__(self, store: CheckpointStore, root: str, plan: RestorePlan) -> None:
        self._store, self._root, self._plan = store, root, plan
        self._pending = {reversal.path: reversal for reversal in plan.possible}
        self._failed: list[Reversal] = []
        self._identities: dict[str, int | None] = {}
        """Of each path when it was saved, or None for one that is absent."""
        self._removed: set[str] = set()
        self._step: int | None = None

    def save_present(self) -> None:
        self._for_each(list(self._pending.values()), self._save)
        self._step = self._step_for_undo()
        if self._step:
            query = "UPDATE steps SET is_unfinished = (id = ?) WHERE session = ? AND turn IS NULL"
            self._store.db.execute(query, self._step, self._plan.session)
            for reversal in self._pending.values():
                self._store.add_edit(self._step, PathEdit(reversal.path, reversal.present, reversal.target))

    def _step_for_undo(self) -> int | None:
        """Return the step that keeps what is about to be replaced, if any needs keeping."""
        store, plan, pending = self._store, self._plan, self._pending.values()
        if plan.undoes and not any(each.has_changed_since for each in pending):
            return None  # Another restore would bring all of it back.
        if plan.completes:
            kept = {edit.path: edit.before for edit in edits_of_step(store, plan.completes)}
            contents = (each for each in pending if each.present and each.present.digest)
            if all(kept.get(each.path, each.present) == each.present for each in contents):
                return plan.completes
        return store.add_step(plan.session, None) if pending else None

    def change_files(self) -> None:
        changes = (*self._plan.settled, *(reversal.change for reversal in self._plan.reversals))
        for folder in {split(change.path)[0] for change in changes}:
            writing.remove_draft(self._root, folder)
        outermost_first = list(self._pending.values())
        self._for_each(outermost_first, self._open_folder)
        self._for_each(outermost_first[::-1], self._remove)
        self._for_each(outermost_first, self._put)
        self._for_each(outermost_first[::-1], self._close_folder)

    def finish(self) -> RestoreOutcome:
        store, plan = self._store, self._plan
        observe(store, self._root, self._pending)
        if self._step:
            store.db.execute("UPDATE steps SET is_unfinished = 0 WHERE id = ?", self._step)
            for reversal in self._failed:
                if reversal.path not in self._removed and self._step != plan.completes:
                    query = "DELETE FROM edits WHERE step = ? AND path = ?"
                    store.db.execute(query, self._step, os.fsencode(reversal.path))
        for change in (*plan.settled, *(reversal.change for reversal in self._pending.values())):
            path = os.fsencode(change.path)
            if plan.undoes:
                query = "UPDATE edits SET taken_back_by = NULL WHERE taken_back_by = ? AND path = ?"
                store.db.execute(query, plan.undoes, path)
            elif self._step:
                store.db.execute(_MARK_TAKEN_BACK, self._step, path, plan.session, change.first_step)
        if plan.undoes and not (self._step or self._failed):
            store.db.execute("DELETE FROM edits WHERE step = ?", plan.undoes)
            store.db.execute("DELETE FROM steps WHERE id = ?", plan.undoes)
        return RestoreOutcome(tuple(self._pending.values()), tuple(self._failed))

    def _for_each(self, reversals: list[Reversal], act: Callable[[Reversal], Phrase | None]) -> None:
        """Apply `act` to each pending path. One on which it fails is left out from then on."""
        for reversal in reversals:
            if reversal.path not in self._pending:
                continue
            try:
                obstacle = act(reversal)
            except OSError as error:
                obstacle = phrase("{error}", error=error.strerror or error)
            if obstacle:
                self._failed.append(replace(self._pending.pop(reversal.path), obstacle=obstacle))

    def _save(self, reversal: Reversal) -> Phrase | None:
        if reversal.present is None:
            self._identities[reversal.path] = None
            return None
        self._identities[reversal.path] = self._identity(reversal.path)
        is_same = read_path(self._root, reversal.path, self._store.save) == reversal.present
        return None if is_same else _CHANGED_MEANWHILE

    def _open_folder(self, reversal: Reversal) -> None:
        present = reversal.present
        if present and is_folder(present) and ~present.mode & stat.S_IRWXU:
            writing.set_folder_mode(self._root, reversal.path, present.mode | stat.S_IRWXU)

    def _remove(self, reversal: Reversal) -> Phrase | None:
        present, target = reversal.present, reversal.target
        if present is None or (target and is_folder(target) == is_folder(present)):
            return None
        if not (is_folder(present) or self._is_as_saved(reversal.path)):
            return _CHANGED_MEANWHILE
        with place_of(self._root, reversal.path) as place:
            writing.remove(place)
        self._identities[reversal.path] = None
        self._removed.add(reversal.path)
        return None

    def _put(self, reversal: Reversal) -> Phrase | None:
        target = reversal.target
        if target is None or (is_folder(target) and is_folder(reversal.present)):
            return None
        content = b"" if is_folder(target) else self._store.content(target)
        if content is None:
            return phrase("its saved content is missing or damaged")
        if reversal.present is None:
            writing.make_folders(self._root, reversal.path)
        if not self._is_as_saved(reversal.path):
            return _CHANGED_MEANWHILE
        with place_of(self._root, reversal.path) as place:
            writing.put(place, target, content)
        return None

    def _close_folder(self, reversal: Reversal) -> None:
        if reversal.target and is_folder(reversal.target):
            writing.set_folder_mode(self._root, reversal.path, reversal.target.mode)

    def _is_as_saved(self, path: str) -> bool:
        return self._identity(path) == self._identities[path]

    def _identity(self, path: str) -> int | None:
        with suppress(FileNotFoundError), place_of(self._root, path) as place:
            status = status_at(place)
            return status and identity_of(status)
        return None


_MARK_TAKEN_BACK = """
    UPDATE edits SET taken_back_by = ? WHERE taken_back_by IS NULL AND path = ?
    AND step IN (SELECT id FROM steps WHERE session = ? AND turn IS NOT NULL AND id >= ?)
"""
