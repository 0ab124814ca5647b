"""Migrations, requests, the journal's limit, and recovery from damage."""

import time
from pathlib import Path

import pytest

from dshsuite.errors import Refusal
from dshsuite.features.search.tables import SearchTables
from dshsuite.i18n import phrase
from dshsuite.store import journal
from dshsuite.store.database import Database, Schema, Tables
from dshsuite.store.recovery import SelfRepairingDatabase, open_repaired, set_aside_copies
from dshsuite.store.replacing import remove_database
from dshsuite.store.requests import Requests
from dshsuite.suite import features

PAGE = 4096
FIRST = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state.db"


@pytest.fixture(params=["free", "held"])
def _either_system(request, path, monkeypatch):
    """Runs a test a second time with a file that can be neither renamed nor deleted, as on Windows."""

    def refusing(operation):
        def attempt(file, *arguments, **options):
            if file.name.startswith(path.name):
                raise PermissionError(file)
            return operation(file, *arguments, **options)

        return attempt

    if request.param == "held":
        monkeypatch.setattr(Path, "rename", refusing(Path.rename))
        monkeypatch.setattr(Path, "unlink", refusing(Path.unlink))


on_either_system = pytest.mark.usefixtures("_either_system")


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


def damage(path, *spans):
    with path.open("r+b") as file:
        for start, length in spans:
            file.seek(start)
            file.write(b"\xff" * length)


@on_either_system
def test_a_damaged_file_is_set_aside_and_what_is_readable_is_kept(path):
    db = Database(path)
    keyed = "CREATE TABLE keyed (key PRIMARY KEY) WITHOUT ROWID; INSERT INTO keyed VALUES ('kept')"
    db.require(Schema("notes", (FIRST, keyed)))
    for _ in range(500):
        journal.Journal(db).record("s", "route", phrase("x" * 200))
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    db.execute("INSERT INTO notes VALUES ('still in the log')")
    before = db.revision()
    damage(path, (PAGE * 15, PAGE), (PAGE * 30, PAGE))

    fresh = open_repaired(path, thorough=True)
    assert len(set_aside_copies(path)) == 1
    assert fresh.execute("SELECT * FROM notes, keyed").fetchall() == [
        ("kept", "kept"),
        ("still in the log", "kept"),
    ]
    assert len(journal.Journal(fresh).of_session("s", 999)) >= 450
    assert db.revision() != before
    assert db.value("PRAGMA quick_check") == "ok"


def test_whichever_page_is_lost_every_table_index_and_view_comes_back(tmp_path):
    features()  # Imports every owner of tables.
    schemas = [tables.schema for tables in Tables.__subclasses__() if tables is not SearchTables]

    def objects_in(db):
        for schema in schemas:
            db.require(schema)
        return sorted(db.execute("SELECT name FROM sqlite_master"))

    sound = Database(tmp_path / "sound.db")
    whole = objects_in(sound)
    journal.Journal(sound).record("s", "route", phrase("kept"))
    sound.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    needed = (
        "SELECT count(*) FROM dbstat WHERE name IN ('journal', 'versions', 'sqlite_schema', 'sqlite_master')"
    )
    content, kept = sound.path.read_bytes(), []
    for start in range(0, len(content), PAGE):
        path = tmp_path / f"lost-{start}.db"
        path.write_bytes(content)
        damage(path, (start, PAGE))
        fresh = open_repaired(path, thorough=True)
        assert objects_in(fresh) == whole
        kept.append(bool(journal.Journal(fresh).since(0)))
    assert kept.count(False) <= sound.value(needed)


@pytest.mark.parametrize("lost", ["header", "versions"])
@on_either_system
def test_a_file_without_its_header_or_its_versions_gives_way_to_an_empty_one_that_works(path, lost):
    migrations = (FIRST, "ALTER TABLE notes ADD at")
    db = Database(path)
    db.require(Schema("notes", migrations))
    db.execute("INSERT INTO notes VALUES ('lost', 1)")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    page = db.value("SELECT rootpage FROM sqlite_master WHERE name = 'versions'")
    damage(path, (0, 100) if lost == "header" else ((page - 1) * PAGE, PAGE))

    fresh = open_repaired(path, thorough=True)
    fresh.require(Schema("notes", migrations))
    assert fresh.execute("SELECT * FROM notes").fetchall() == [("kept", None)]
    assert len(set_aside_copies(path)) == 1


@pytest.mark.parametrize("size", [7, PAGE * 3 + 7])
@on_either_system
def test_a_file_with_nothing_readable_is_set_aside_for_an_empty_one(path, size):
    path.write_bytes(b"\xff" * size)
    assert journal.Journal(open_repaired(path, thorough=True)).since(0) == []
    assert [copy.stat().st_size for copy in set_aside_copies(path)] == [size]


@on_either_system
def test_a_reader_that_meets_damage_mends_it_and_gets_its_rows(path):
    writer = journal.Journal(Database(path))
    for _ in range(500):
        writer.record("s", "route", phrase("x" * 200))
    writer.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    reader = journal.Journal(SelfRepairingDatabase(path))
    damage(path, (path.stat().st_size - PAGE * 3, PAGE))

    assert 450 < len(reader.since(0, 999)) < 500
    assert len(set_aside_copies(path)) == 1


@on_either_system
@pytest.mark.parametrize("damaged_bytes", [0, PAGE * 3])
def test_whoever_holds_a_removed_database_starts_over_and_its_text_is_gone(path, damaged_bytes):
    holder = Database(path)
    holder.require(Schema("notes", (FIRST,)))
    holder.execute("INSERT INTO notes VALUES ('private')")
    holder.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    damage(path, (0, damaged_bytes))
    remove_database(path)
    assert holder.was_replaced()
    assert not any(b"private" in part.read_bytes() for part in (path, Path(f"{path}-wal")) if part.exists())
    holder.follow_replacement()
    assert holder.execute("SELECT * FROM notes").fetchall() == [("kept",)]
