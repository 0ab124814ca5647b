"""What a session changed between two moments, as text for other features."""

import os
from collections.abc import Callable, Iterable

from dshsuite.contracts.files import ChangedText, ChangesSince
from dshsuite.features.checkpoints.history import FileChange, file_changes, recorded_edits
from dshsuite.features.checkpoints.store import CheckpointStore, decode_version
from dshsuite.trees.diffs import diffs_of, is_binary
from dshsuite.trees.versions import Version, is_folder, join


def changes_in(
    store: CheckpointStore, session: str, periods: Iterable[tuple[float, float]]
) -> list[FileChange]:
    """Return what the session changed in the periods, less what was taken back."""
    query = "SELECT id FROM steps WHERE session = ? AND at > ? AND at <= ?"
    steps = {step for period in periods for (step,) in store.db.execute(query, session, *period)}
    return file_changes(each for each in recorded_edits(store, session) if each.step in steps)


def changed_texts(store: CheckpointStore, session: str, asked: ChangesSince) -> tuple[ChangedText, ...]:
    """Return the texts of the files that the session changed in the period."""
    changes = changes_in(store, session, [(asked.since, asked.until)])
    return tuple(
        ChangedText(
            change.path,
            _text_of(store, change.before),
            _text_of(store, change.after),
            b"".join(diff.unified() for diff in diffs_of(store, change.edits)).decode(errors="replace"),
        )
        for change in changes
        if asked.includes(change.path) and not is_folder(change.after or change.before)
    )


def present_texts(store: CheckpointStore, includes: Callable[[str], bool]) -> dict[str, str]:
    """Return the text of each file that `includes` picks, as it was last seen."""
    rows = store.db.execute("SELECT folder, name, version FROM entries").fetchall()
    stored = {join(os.fsdecode(folder), os.fsdecode(name)): version for folder, name, version in rows}
    texts = {path: _text_of(store, decode_version(stored[path])) for path in filter(includes, stored)}
    return {path: text for path, text in texts.items() if text}


def _text_of(store: CheckpointStore, version: Version | None) -> str | None:
    if version is None:
        return None
    content = store.content(version) or b""
    return "" if is_binary(content) else content.decode("utf-8-sig", errors="replace")
