"""The index and the list of sessions, as logs and the cache come and go."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from dshsuite.client import HomeControl
from dshsuite.client.sessions import list_sessions
from dshsuite.client.status import current_status
from dshsuite.home import Home
from dshsuite.logs import index
from dshsuite.logs.locks import locked_inodes
from tests.usage.support import MILLION, LogWriter, used

DOLLAR_A_MILLION = "prices: {models: [{provider: lab, input: 1, output: 0}]}"


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "dsh")


def tokens(control):
    control.index.sweep()
    return {session.id: session.tokens for session in list_sessions(control)}


def cached(home):
    return {log.summary.header.id: log.summary.meter.tokens for log in HomeControl(home).index.logs.values()}


def child_of(home, parent, id):
    return LogWriter(home, id, parentSession=parent, origin="subagent").run(used(1))


def test_a_second_run_starts_from_the_cache_and_catches_up(home):
    kept, removed = LogWriter(home, "kept").run(used(5)), LogWriter(home, "removed").run(used(7))
    assert tokens(HomeControl(home)) == cached(home) == {"kept": 5, "removed": 7}
    kept.run(used(1))
    shutil.rmtree(removed.folder)
    assert tokens(HomeControl(home)) == cached(home) == {"kept": 6}


def test_a_glance_sees_new_active_and_deleted_sessions(home):
    control, active = HomeControl(home), LogWriter(home, "active").run(used(5))
    gone, elsewhere = LogWriter(home, "gone"), LogWriter(home, "elsewhere", cwd="/other")
    tokens(control)
    before = list_sessions(control)
    assert not control.index.glance([str(active.folder)])
    assert list_sessions(control) is before

    shutil.rmtree(gone.folder)
    shutil.rmtree(elsewhere.folder.parent)
    child_of(home, active.run(used(1)).id, "new")
    assert control.index.glance([str(active.folder)])
    assert [(row.id, row.tokens, row.depth) for row in list_sessions(control)] == [
        ("active", 6, 0),
        ("new", 1, 1),
    ]


def _overwrite(path):
    path.write_bytes(b"no database" * 999)


def _change_a_row(path):
    with closing(sqlite3.connect(path)) as db, db:
        (log,) = db.execute("SELECT log FROM logs WHERE folder LIKE '%quiet'").fetchone()
        db.execute("UPDATE logs SET log = ? WHERE folder LIKE '%quiet'", [log.replace(b"\x4d", b"\x4e")])


def _drop_the_table(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("DROP TABLE logs")


deletes_open_files = pytest.mark.posix("Windows does not delete a cache that is in use.")


@pytest.mark.parametrize(
    "harm",
    [
        pytest.param(lambda path: shutil.rmtree(path.parent), marks=deletes_open_files),
        pytest.param(lambda path: path.unlink(), marks=deletes_open_files),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.with_name("prices-1.json").write_text("{"),
        _overwrite,
        _change_a_row,
        _drop_the_table,
    ],
    ids=["folder", "file", "cut", "prices", "garbage", "row", "table"],
)
@pytest.mark.parametrize("running", [True, False])
def test_a_deleted_or_damaged_cache_is_rebuilt(home, harm, running):
    LogWriter(home, "quiet").run(used(0x4D))
    busy, control = LogWriter(home, "busy").run(used(5)), HomeControl(home)
    if running:
        tokens(control)
    else:
        dshsuite(home, "sessions")
    harm(home.cache / index.INDEX_FILE)
    busy.run(used(1))
    expected = {"quiet": 0x4D, "busy": 6}
    assert tokens(control) == tokens(control) == tokens(HomeControl(home)) == cached(home) == expected


def test_a_home_that_cannot_hold_a_cache_is_still_read(home):
    LogWriter(home).run(used(5))
    home.prepare()
    home.cache.write_text("in the way")
    assert tokens(HomeControl(home)) == {"s1": 5}


def test_copies_of_a_home_or_of_a_session_count_once(home, tmp_path):
    writer = LogWriter(home).run(used(5))
    shutil.copytree(writer.folder, home.session_logs / "backup" / "s1")
    writer.at += 60
    writer.run(used(1))
    assert tokens(HomeControl(home)) == {"s1": 6}
    copy = Home(shutil.copytree(home.root, tmp_path / "copy"))
    writer.at += 60
    writer.run(used(100))
    assert tokens(HomeControl(copy)) == {"s1": 6}


def test_two_readers_of_one_home_do_not_add_up(home):
    writer, first, second = LogWriter(home).run(used(5)), HomeControl(home), HomeControl(home)
    for control in (first, second, first, second):
        writer.run(used(1))
        tokens(control)
    assert tokens(first) == tokens(second) == cached(home) == {"s1": 9}


def test_several_processes_read_what_one_does(home):
    for number in range(5):
        LogWriter(home, f"s{number}").run(used(number + 1))
    dshsuite(home, "usage", prelude="import dshsuite.logs.index as index; index.PARALLEL_BYTES = 0")
    assert cached(home) == {f"s{number}": number + 1 for number in range(5)}


def test_orphans_cycles_and_long_chains_of_parents_hide_no_session(home):
    for parent, session in [("missing", "orphan"), ("self", "self"), ("a", "b"), ("b", "a"), ("a", "below")]:
        child_of(home, parent, session)
    for depth in range(1_100):
        LogWriter(home, f"d{depth + 1}", parentSession=f"d{depth}", origin="subagent")
    LogWriter(home, "fork", parentSession="a")
    control = HomeControl(home)
    assert len(tokens(control)) == len(list_sessions(control)) == 1_106
    depths = {session.id: session.depth for session in list_sessions(control)}
    assert (depths["orphan"], depths["self"], depths["fork"], depths["d1100"]) == (0, 0, 0, 1_099)


@pytest.mark.skipif(locked_inodes() is None, reason="the system does not list locks")
def test_the_state_follows_the_lock_and_is_a_guess_without_one(home):
    import fcntl

    writer, control = LogWriter(home, "locked", at=time.time()).begin().flush(), HomeControl(home)
    LogWriter(home, "recent", version=0, at=time.time()).begin().flush()
    LogWriter(home, "old", version=0).begin().flush()

    def states():
        return {session.id: (session.state, str(session.remark)) for session in list_sessions(control)}

    with (writer.folder / "session.lock").open("w") as lock:
        tokens(control)
        assert states()["locked"] == ("crashed", "None")
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert states()["locked"] == ("working", "None")
    guess = "the state is a guess"
    assert states() == {
        "locked": ("crashed", "None"),
        "recent": ("working", guess),
        "old": ("crashed", guess),
    }


def test_the_status_reads_todays_logs_alone(home):
    home.prepare()
    home.config_file.write_text(DOLLAR_A_MILLION)
    old = LogWriter(home, "old").run(used(7 * MILLION), "m", "lab")
    os.utime(old.path, (old.at, old.at))
    busy = LogWriter(home, "busy").run(used(7 * MILLION), "m", "lab")
    busy.at = time.time()
    busy.begin().call(used(2 * MILLION), "m", "lab")
    LogWriter(home, "asks", version=3, at=time.time()).begin().event("approval/asked", id="a").flush()
    status = current_status(HomeControl(home))
    assert (status.today.cost, status.working, status.waiting) == (2, 1, 1)
    assert cached(home).keys() == {"busy", "asks"}


def test_a_warm_run_imports_nothing_heavy(home):
    LogWriter(home).run(used(5), "claude-sonnet-4-5", "anthropic")
    assert "genai_prices" in dshsuite(home, "usage")
    for command in ("usage", "sessions"):
        assert not {"pydantic", "genai_prices", "ruamel", "textual"} & dshsuite(home, command)


def dshsuite(home, command, prelude="pass"):
    """Run a command in a process of its own, and return the modules that it imported."""
    code = f"{prelude}; import sys, dshsuite.cli; assert not dshsuite.cli.main(); print(*sys.modules)"
    arguments = [sys.executable, "-c", code, command, "--json", "--home", home.root]
    return set(subprocess.run(arguments, capture_output=True, check=True, text=True).stdout.split())
