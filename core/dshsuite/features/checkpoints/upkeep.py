"""Keeps all stores together within the size limit, and removes the checkpoints of deleted sessions."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from dshsuite.features.checkpoints.store import CheckpointStore, decode_version
from dshsuite.features.checkpoints.writers import writers_of
from dshsuite.store.database import is_damage
from dshsuite.store.replacing import files_of, remove_database
from dshsuite.trees.blobs import LAYOUT

PRUNED_TO = 0.8
"""The share of the limit that pruning aims for, so that it is not needed again after the next step."""


def store_size(file: Path) -> int:
    size = 0
    for part in files_of(file):
        with suppress(OSError):
            size += part.stat().st_size
    return size


def total_size(folder: Path) -> int:
    return sum(map(store_size, folder.glob("*.db")))


def keep_within(folder: Path, limit: int, current: Path) -> None:
    """Free space in order of least loss: unused contents, snapshots of other workspaces, the oldest steps."""
    if total_size(folder) <= limit:
        return
    goal = limit * PRUNED_TO
    with _all_stores(folder) as stores:
        for store in stores:
            sweep(store)
        for store in stores:
            if store.file != current and total_size(folder) > goal:
                with store.db.transaction():
                    if not writers_of(store):
                        store.drop_snapshot()
                sweep(store)
        while (excess := total_size(folder) - goal) > 0 and _drop_oldest_steps(stores, excess):
            pass


def forget_sessions(folder: Path, sessions: Collection[str]) -> None:
    """Delete the sessions' checkpoints, and the snapshot of each workspace that then has none."""
    with _all_stores(folder) as stores:
        for store in stores:
            with store.db.transaction():
                removed = sum(_forget(store, session) for session in sessions)
                is_unused = not (store.db.value("SELECT 1 FROM steps") or writers_of(store))
                if is_unused:
                    store.drop_snapshot()
            if removed or is_unused:
                sweep(store)


def sweep(store: CheckpointStore) -> None:
    """Delete the contents that nothing refers to, and give their space back."""
    with store.db.transaction():
        query = "SELECT version FROM entries UNION SELECT before FROM edits UNION SELECT after FROM edits"
        versions = [decode_version(version) for (version,) in store.db.execute(query)]
        versions += [version for writer in writers_of(store) for version in writer.before.values()]
        used = {version.digest for version in versions if version}
        for (digest,) in store.db.execute("SELECT digest FROM blobs").fetchall():
            if digest not in used:
                store.db.execute("DELETE FROM blobs WHERE digest = ?", digest)
    store.empty_log()


def discard(file: Path) -> None:
    """Delete a damaged store."""
    remove_database(file, LAYOUT)


@contextmanager
def _all_stores(folder: Path) -> Iterator[list[CheckpointStore]]:
    """Open every store, the least recently written first."""
    with ExitStack() as opened:
        stores = []
        for file in sorted(folder.glob("*.db"), key=lambda file: file.stat().st_mtime):
            try:
                stores.append(opened.enter_context(closing(CheckpointStore(file))))
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
                discard(file)
        yield stores


def _drop_oldest_steps(stores: list[CheckpointStore], excess: float) -> bool:
    """Drop steps whose contents amount to about `excess` bytes. Returns False if there were none."""
    query = "SELECT at, id FROM steps"
    steps = sorted((*row, place) for place, store in enumerate(stores) for row in store.db.execute(query))
    touched = set()
    for _at, step, place in steps:
        excess -= _drop_step(stores[place], step)
        touched.add(place)
        if excess <= 0:
            break
    for place in touched:
        sweep(stores[place])
    return bool(steps)


def _drop_step(store: CheckpointStore, step: int) -> int:
    """Delete a step, and return the size of the contents that it had replaced."""
    with store.db.transaction():
        remark = "REPLACE INTO remarks SELECT session, turn, 'pruned', '' FROM steps WHERE id = ? AND turn"
        store.db.execute(remark, step)
        store.db.execute("DELETE FROM steps WHERE id = ?", step)
        rows = store.db.execute("DELETE FROM edits WHERE step = ? RETURNING before, after", step).fetchall()
    size = 0
    for before, after in rows:
        version = decode_version(before) or decode_version(after)
        size += len(before + after) + (version.size if version and version.digest else 0)
    return size


def _forget(store: CheckpointStore, session: str) -> int:
    """Delete a session's checkpoints, and return the number of its steps."""
    store.db.execute("DELETE FROM edits WHERE step IN (SELECT id FROM steps WHERE session = ?)", session)
    store.db.execute("DELETE FROM remarks WHERE ? IN (session, subject)", session)
    for writer in writers_of(store):
        if writer.session == session:
            store.db.execute("DELETE FROM writers WHERE agent = ?", writer.agent)
    return store.db.execute("DELETE FROM steps WHERE session = ?", session).rowcount
