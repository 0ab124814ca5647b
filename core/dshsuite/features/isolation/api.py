"""Reviewing, merging and discarding isolated copies, for the panel and the CLI."""

import time
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace

from dshsuite.config.scope import Scope
from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_session, live_sessions
from dshsuite.contracts.requests import Send
from dshsuite.contracts.session import Session
from dshsuite.errors import Refusal
from dshsuite.features.isolation import wording
from dshsuite.features.isolation.changes import CopyChanges, find_changes, open_store
from dshsuite.features.isolation.making import make_copy
from dshsuite.features.isolation.merging import MergeOutcome, carry_out
from dshsuite.features.isolation.plans import FileMerge, MergePlan, plan_merge
from dshsuite.features.isolation.removal import copies_lock, remove_copy
from dshsuite.features.isolation.settings import IsolationSettings
from dshsuite.features.isolation.store import CopyStore
from dshsuite.home.copies import CopyRecord, read_record, record_at, save_record
from dshsuite.i18n import _, phrase
from dshsuite.store.journal import Journal
from dshsuite.trees.diffs import EditDiff, diffs_of
from dshsuite.trees.workspace import WorkspaceFolder

__all__ = [
    "CopyChanges",
    "FileMerge",
    "MergeOutcome",
    "MergePlan",
    "changes_in",
    "copy_of",
    "diffs",
    "discard",
    "merge",
    "moved_to",
    "plan",
    "prepare_copy",
    "require_at_rest",
    "wording",
]


def copy_of(control: Control, session: Session) -> CopyRecord:
    record = record_at(control.home, session.scope.project)
    if record is None:
        raise Refusal(_("That session does not work in an isolated copy. Start one with --isolate."))
    return record


def prepare_copy(control: Control, session: str, project: str) -> None:
    """Make now the copy in which a session will be started later."""
    control.require_writable()
    make_copy(control.home, session, project, control.config.section(IsolationSettings, Scope(project)))


def moved_to(control: Control, record: CopyRecord, folder: Path) -> CopyRecord:
    """Return the record for a project that is in another folder now. A merge saves it."""
    root = WorkspaceFolder.at(folder, control.home).root
    project = Path(root, Path(record.project).relative_to(record.source_root))
    return replace(record, source_root=root, project=str(project))


def changes_in(control: Control, record: CopyRecord) -> CopyChanges:
    with closing(_open(control, record)) as store:
        return _changes(control, store)


def plan(control: Control, record: CopyRecord) -> MergePlan:
    """Return what a merge would do now. Nothing is changed."""
    with closing(_open(control, record)) as store:
        return _plan(control, store)


def diffs(control: Control, record: CopyRecord, files: Iterable[FileMerge]) -> list[list[EditDiff]]:
    """Return what the session did to each file."""
    with closing(_open(control, record)) as store:
        found = []
        for file in files:
            store.look_at(record.copy_root, file.path)
            found.append(diffs_of(store, [file.edit]))
        return found


def require_at_rest(record: CopyRecord, sessions: Iterable[Session]) -> None:
    """Raise `Refusal` while any session, be it a fork or a subagent, is at work in the copy."""
    for session in sessions:
        if session.state == "working" and Path(session.cwd or "").is_relative_to(record.copy_root):
            raise Refusal(_("The session is still working. Wait for it, or stop it first."))


def merge(control: Control, shown: MergePlan, *, despite_conflicts: bool = False) -> MergeOutcome:
    """Carry out a plan, unless the copy or the project's side of it has changed since it was shown."""
    control.require_writable()
    if shown.conflicts and not despite_conflicts:
        raise Refusal(wording.conflict_summary(shown))
    with copies_lock(control.home), closing(_open(control, shown.record)) as store:
        now = _plan(control, store)
        if [file.edit for file in now.files] != [file.edit for file in shown.files]:
            raise Refusal(_("The copy changed after the preview. Nothing was merged."))
        if now.conflicts != shown.conflicts:
            raise Refusal(_("The project changed after the preview. Nothing was merged."))
        outcome = carry_out(store, now)
        merged_at = store.record.merged_at if outcome.left else time.time()
        save_record(control.home, replace(store.record, merged_at=merged_at))
    said = phrase("merged into {path}", path=shown.record.source_root)
    if outcome.merged or outcome.marked:
        Journal(control.db).record(shown.record.session, "isolation", said)
    return outcome


def discard(control: Control, record: CopyRecord) -> None:
    """Delete a copy. A turn that waits for the user in it is stopped, as it could not go on."""
    control.require_writable()
    for live in live_sessions(control).values():
        if Path(live.cwd or "").is_relative_to(record.copy_root):
            with suppress(Refusal):  # It is in no turn.
                ask_session(control, live.id, Send("/stop"))
    with copies_lock(control.home):
        remove_copy(control.home, read_record(control.home, record.key) or record)
    Journal(control.db).record(record.session, "isolation", phrase("its copy was discarded"))


def _open(control: Control, record: CopyRecord) -> CopyStore:
    """Open the copy's store. Its record is read again, as another process may have removed the copy."""
    saved = read_record(control.home, record.key) or record
    return open_store(control.home, replace(saved, source_root=record.source_root, project=record.project))


def _changes(control: Control, store: CopyStore) -> CopyChanges:
    settings = control.config.section(IsolationSettings, Scope(store.record.project))
    return find_changes(store, settings.files)


def _plan(control: Control, store: CopyStore) -> MergePlan:
    project = WorkspaceFolder.at(store.record.source_root, control.home)
    return plan_merge(store, project, _changes(control, store))
