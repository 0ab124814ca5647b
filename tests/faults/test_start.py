"""An engine starts and serves without a file watch, and reads all of `state.db` only after damage."""

import asyncio
import errno
import sqlite3
from contextlib import closing

import pytest

from dshsuite.engine import watcher
from dshsuite.features.plugins import watching
from dshsuite.i18n import phrase
from dshsuite.store.engine_database import EngineDatabase
from dshsuite.store.journal import Journal
from dshsuite.store.live import LiveSessions
from dshsuite.store.recovery import mark_suspect, set_aside_copies
from tests.faults.locks import GUARDED
from tests.support import headless

PAGE = 4096
NO_WATCH = [OSError(errno.ENOSPC, "OS file watch limit reached"), RuntimeError("Too many open files")]


def destroy_table(db, table):
    page = db.value("SELECT rootpage FROM sqlite_master WHERE name = ?", table)
    with closing(sqlite3.connect(db.path)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with db.path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(b"\xff" * PAGE)


@pytest.mark.parametrize("error", NO_WATCH)
async def test_with_no_watch_left_files_are_polled(sandbox, tmp_path, monkeypatch, error):
    def watch(*_folders, **_options):
        raise error
        yield

    async def awatch(*_folders, **_options):
        (tmp_path / "plugin" / "index.js").write_text("saved")
        raise error
        yield

    monkeypatch.setattr(watcher, "watch", watch)
    monkeypatch.setattr(watching, "awatch", awatch)
    assert len(list(zip(range(3), watcher.changes_in(sandbox.home), strict=False))) == 3
    (tmp_path / "plugin").mkdir()
    saves = watching.saves(tmp_path / "plugin", watching.stamp(tmp_path / "plugin"))
    await asyncio.wait_for(anext(saves), 30)


async def test_pages_that_nobody_needs_are_read_only_once_damage_is_suspected(control):
    control.home.prepare()
    Journal(control.db).record("s", "route", phrase("old"))
    destroy_table(control.db, "journal")
    EngineDatabase(control.home.state_file)
    assert set_aside_copies(control.home.state_file) == []
    mark_suspect(control.home.state_file)
    EngineDatabase(control.home.state_file)
    assert len(set_aside_copies(control.home.state_file)) == 1


@pytest.mark.parametrize("table", ["versions", "live_sessions"])
def test_damage_that_a_starting_engine_meets_leaves_no_step_unguarded(sandbox, model, control, table):
    sandbox.install()
    LiveSessions(control.db)
    destroy_table(control.db, table)
    model.script(GUARDED)
    assert headless(sandbox).returncode == 0
    assert "delete/recursive" in model.requests[-1].results[0]
    assert len(set_aside_copies(sandbox.home.state_file)) == 1
