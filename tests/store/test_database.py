"""Migrations, requests, the journal's limit, and recovery from damage."""

import time

import pytest

from dshsuite.errors import Refusal
from dshsuite.i18n import phrase
from dshsuite.store import journal
from dshsuite.store.database import Database, Schema
from dshsuite.store.recovery import MendingDatabase, open_sound, set_aside_copies
from dshsuite.store.requests import Requests

FIRST = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state.db"


def test_migrations_run_once_keep_data_and_refuse_a_newer_file(path):
    Database(path).require(Schema("notes", (FIRST,)))
    newer = Database(path)
    newer.require(Schema("notes", (FIRST, "ALTER TABLE notes ADD at")))
    assert newer.execute("SELECT * FROM notes").fetchall() == [("kept", None)]
    with pytest.raises(Refusal, match="newer"):
        Database(path).require(Schema("notes", (FIRST,)))


def test_a_request_is_claimed_once_by_its_host_and_never_after_it_expired(path):
    requests = Requests(Database(path))
    wanted = requests.post(1, "s", "Send", b"{}", time.time() + 60)
    requests.post(1, "s", "Send", b"{}", time.time() - 1)
    assert requests.claim(2) == []
    assert [request.id for request in requests.claim(1)] == [wanted]
    assert requests.claim(1) == []
    assert not requests.expire(wanted)


def test_the_journal_keeps_to_its_limit(path, monkeypatch):
    monkeypatch.setattr(journal, "MAX_ENTRIES", 500)
    entries = journal.Journal(Database(path))
    for number in range(2_000):
        entries.record("s", "route", phrase("{number}", number=number))
    assert len(entries.of_session("s", 9_999)) == 500


@pytest.mark.parametrize(("offset", "survives"), [(0, False), (-4096 * 3, True)])
def test_a_damaged_file_is_set_aside_and_what_is_readable_is_kept(path, offset, survives):
    db = Database(path)
    db.require(Schema("notes", (FIRST,)))
    for _ in range(500):
        journal.Journal(db).record("s", "route", phrase("x" * 200))
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    before = db.revision()
    with path.open("r+b") as file:
        file.seek(offset, 2 if offset else 0)
        file.write(b"\xff" * 4096)

    fresh = open_sound(path, thorough=True)
    assert len(set_aside_copies(path)) == 1
    assert bool(fresh.value("SELECT 1 FROM sqlite_master WHERE name = 'notes'")) == survives
    assert (len(journal.Journal(fresh).of_session("s", 999)) > 450) == survives
    assert db.revision() != before
    assert db.value("PRAGMA quick_check") == "ok"


def test_a_reader_that_meets_damage_mends_it_and_gets_its_rows(path):
    writer = journal.Journal(Database(path))
    for _ in range(500):
        writer.record("s", "route", phrase("x" * 200))
    writer.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    reader = journal.Journal(MendingDatabase(path))
    with path.open("r+b") as file:
        file.seek(-4096 * 3, 2)
        file.write(b"\xff" * 4096)

    assert 450 < len(reader.since(0, 999)) < 500
    assert len(set_aside_copies(path)) == 1
