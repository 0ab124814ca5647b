"""No lock of another process holds up the engine, or costs a decision or a record."""

import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from dshsuite.client import HomeControl
from dshsuite.contracts.hosts import ask_host
from dshsuite.contracts.requests import CatchUp
from dshsuite.demo.web import WebDsh
from dshsuite.errors import LockHeld, Refusal
from dshsuite.features.graded.store import Runs
from dshsuite.home.files import forbid_waiting, locked, write_atomically
from dshsuite.i18n import phrase
from dshsuite.store import engine_database
from dshsuite.store.database import Database, Schema
from dshsuite.store.engine_database import EngineDatabase
from dshsuite.store.journal import Journal
from dshsuite.store.recovery import set_aside_copies
from tests.faults.locks import GUARDED, Workload, settings_locked, state_locked
from tests.graded.plans import audit, check_in, group, in_review, item, order
from tests.steering.support import kill_engine
from tests.support import eventually, faults_of, headless

NOTES = Schema("notes", ("CREATE TABLE notes (text); INSERT INTO notes VALUES ('old')",))
MORE_NOTES = Schema("notes", (*NOTES.migrations, "ALTER TABLE notes ADD at DEFAULT 1"))
COUNT = "SELECT count(*) FROM notes"


@contextmanager
def everything_locked(home):
    with state_locked(home), settings_locked(home):
        yield


@pytest.fixture
def home(sandbox):
    sandbox.home.prepare()
    return sandbox.home


@pytest.fixture
def own_web(sandbox):
    sandbox.install()
    sandbox.add_backup_provider()
    with WebDsh(sandbox) as web:
        yield web
    assert faults_of(sandbox.home) == []


async def written(db):
    assert await asyncio.to_thread(db.await_written, 30)


def test_a_plan_outlasts_a_kill_under_the_locks_and_guard_budget_and_routing_hold(own_web, control):
    web, home = own_web, own_web.sandbox.home
    control.config.set("graded.nudges", 0)
    with everything_locked(home):
        session = in_review(web, group("Texts", item("English"), item("Chinese")))
        order(web, session, "approve", check_in("English"))
        kill_engine(home)
        assert "1 of 2 items done" in web.command(session, "/graded status")["text"]
    eventually(lambda: Runs(control.db).of_session(session))
    assert audit(web, session).progress == (1, 2)

    Workload(web).run(everything_locked, seconds=6)  # Longer than the heartbeat and the panel's patience.


def test_a_first_run_that_starts_and_ends_under_the_lock_is_guarded_and_recorded(sandbox, model):
    sandbox.install()
    sandbox.home.state_file.unlink(missing_ok=True)
    model.script(GUARDED)
    with state_locked(sandbox.home):
        assert headless(sandbox).returncode == 0
    assert "delete/recursive" in model.requests[-1].results[0]
    eventually(lambda: Journal(HomeControl(sandbox.home).db).of_kind("guard"))


async def test_records_wait_in_order_and_a_commit_is_answered_after_them(home):
    db = EngineDatabase(home.state_file)
    db.require(NOTES)
    with state_locked(home):
        db.write("DELETE FROM notes")
        db.write("INSERT INTO notes VALUES ('a'), ('b')")
        db.expect(2, COUNT)
        commit = asyncio.create_task(db.commit(db.value, "SELECT group_concat(text) FROM notes"))
        await asyncio.sleep(0.05)
        assert not commit.done()
        assert (db.value(COUNT), Database(home.state_file).value(COUNT)) == (2, 1)
    assert await commit == "a,b"
    Database(home.state_file).execute("DELETE FROM notes")
    assert db.value(COUNT) == 0


async def test_the_loop_cannot_write_or_wait_by_mistake(home):
    db = EngineDatabase(home.state_file)
    db.require(NOTES)
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        db.execute("DELETE FROM notes")
    mistakes = (
        lambda: HomeControl(home).config.set("tiers.mode", "off"),
        lambda: write_atomically(home.suite / "note", ""),
        lambda: Database(home.state_file).execute("DELETE FROM notes"),
    )
    with ThreadPoolExecutor(1, initializer=forbid_waiting) as loop:
        for mistake in mistakes:
            assert "must not wait" in str(loop.submit(mistake).exception())


async def test_a_commit_that_was_refused_or_cancelled_is_not_written_later(home, monkeypatch):
    monkeypatch.setattr(engine_database, "ENGINE_LOCK_TIMEOUT", 0.05)
    db = EngineDatabase(home.state_file)
    db.require(NOTES)
    with state_locked(home):
        with pytest.raises(LockHeld):
            await db.commit(db.execute, "DELETE FROM notes")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(db.commit(db.execute, "DELETE FROM notes"), 0.01)
    assert await db.commit(db.value, COUNT) == 1


async def test_a_write_that_fails_is_reported_and_costs_no_other(home):
    db, failures = EngineDatabase(home.state_file), []
    db.on_failure = lambda _where, error: failures.append(str(error))
    db.require(NOTES)
    db.write("DELETE FROM nothing_such")
    db.write("DELETE FROM notes")
    assert await db.commit(db.value, COUNT) == 0
    assert failures == ["no such table: nothing_such"]


@pytest.mark.parametrize("begin", ["BEGIN IMMEDIATE", "BEGIN EXCLUSIVE"])
async def test_old_rows_are_read_in_their_new_form_while_their_migration_waits(home, begin):
    Database(home.state_file).require(NOTES)
    with state_locked(home, begin):
        db = EngineDatabase(home.state_file)
        db.require(MORE_NOTES)
        Journal(db).record("s", "route", phrase("kept"))
        db.write("INSERT INTO notes VALUES ('new', 2)")
        assert db.execute("SELECT * FROM notes").fetchall() == [("old", 1)]
        assert await asyncio.to_thread(db.value, "SELECT at FROM notes") == 1
    await written(db)
    assert db.execute("SELECT * FROM notes").fetchall() == [("old", 1), ("new", 2)]
    assert len(Journal(db).of_session("s")) == 1


async def test_an_engine_starts_on_a_damaged_file_that_it_may_not_mend_yet(home):
    home.state_file.write_bytes(b"\xff" * 10_000)
    with locked(home.state_file.with_suffix(".lock")):
        db = EngineDatabase(home.state_file)
        db.require(NOTES)
        db.write("INSERT INTO notes VALUES ('new')")
        assert db.value(COUNT) == 1
    await written(db)
    assert db.value(COUNT) == 2
    assert len(set_aside_copies(home.state_file)) == 1


@pytest.mark.posix("deletes a file that is open")
def test_a_request_is_refused_if_the_database_is_replaced_meanwhile(home, monkeypatch):
    control = HomeControl(home)
    monkeypatch.setattr("time.sleep", lambda _seconds: home.state_file.unlink(missing_ok=True))
    with pytest.raises(Refusal, match="before it could answer"):
        ask_host(control, 1, CatchUp())
