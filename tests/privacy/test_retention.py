"""What we store of a session goes with DSH's log of it, and only then."""

import shutil
import time

import pytest

from dshsuite.client import HomeControl
from dshsuite.demo.script import bash, call
from dshsuite.demo.web import WebDsh
from dshsuite.features.retention.census import take_census
from dshsuite.features.retention.files import GRACE_SECONDS, prune_unlogged
from dshsuite.features.retention.tables import SeenLogs
from dshsuite.features.savings.api import savings_report
from dshsuite.features.savings.originals import Originals
from tests.privacy.support import files_holding
from tests.support import eventually, headless


def work(web, word):
    source = "".join(f"{word}_{number} = {number}\n" for number in range(200))
    session = web.create(web.sandbox.workspace(str(len(word)), files={f"{word}.py": source}))
    passes = f'for n in $(seq 300); do echo "tests/test_{word}.py::test_$n PASSED [ 10%]"; done'
    lines = [
        call("read", file_path=f"{word}.py"),
        bash(f"cat {word}.py"),
        bash(f"pytest() {{ {passes}; }}; pytest -v"),
    ]
    web.sandbox.model.script(*lines, session=session)
    web.run(session, f"Look at {word}")
    assert web.command(session, "/tier cheap")["kind"] == "success"
    assert web.command(session, f"/graded Plan for {word}")["kind"] == "success"
    web.wait(session)
    return session


def test_a_deleted_session_leaves_no_text_and_keeps_its_figures(sandbox, cli):
    sandbox.install()
    with WebDsh(sandbox) as web:
        deleted, kept = work(web, "marmalade"), work(web, "quince")
    home, control = sandbox.home, HomeControl(sandbox.home)
    cli("sessions")
    saved = savings_report(control, {}).by_session[deleted].tokens
    assert files_holding(home.suite, "marmalade")

    shutil.rmtree(next(home.session_logs.glob(f"*/{deleted}")))
    with WebDsh(sandbox):
        eventually(lambda: deleted not in SeenLogs(control.db).roots())
    assert files_holding(home.suite, "marmalade") == []
    assert not list(home.suite.rglob(f"*{deleted}*"))
    assert {"state.db", f"{kept}.json"} <= {file.name for file in files_holding(home.suite, "quince")}
    assert savings_report(control, {}).by_session[deleted].tokens == saved
    assert Originals(control.db, home).size == control.db.value("SELECT TOTAL(size) FROM originals")


def test_the_log_of_a_short_run_is_noted(sandbox, control):
    sandbox.install()
    headless(sandbox)
    assert list(SeenLogs(control.db).roots().values()) == [str(sandbox.home.session_logs)]


@pytest.fixture
def logs(control):
    """Two sessions' logs, and where they were seen."""
    for name in ("one", "a~0020~D83D~DE42"):
        (control.home.session_logs / "--work--" / name).mkdir(parents=True)
        (control.home.session_logs / "--work--" / name / "session.v4.jsonl.zstd").touch()
    return take_census(control.home, {}).logged


def test_a_log_is_deleted_once_its_file_is_gone(control, logs):
    assert set(logs) == {"one", "a 🙂"}
    (control.home.session_logs / "--work--/one/session.v4.jsonl.zstd").unlink()
    assert take_census(control.home, logs).deleted == ["one"]


def test_a_log_that_is_elsewhere_is_not(control, logs, tmp_path):
    home, moved = control.home, tmp_path / "moved"
    home.session_logs.rename(moved)
    assert take_census(home, logs).deleted == []
    home.session_logs.mkdir()  # As a mount point would be.
    assert take_census(home, logs).deleted == []
    (home.session_logs / "--other--").mkdir()
    home.patch_file.write_text(f"- id: session-persistence-jsonl\n  config: {{root: '{moved}'}}\n")
    census = take_census(home, logs)
    assert (census.deleted, census.logged["one"]) == ([], str(moved))


def test_files_of_sessions_that_never_had_a_log_go_after_a_while(control):
    home = control.home
    home.origins.mkdir(parents=True)
    for name in ("gone", "a%20b"):
        (home.origins / f"{name}.json").write_text("{}")

    def left_after(seconds, *logged):
        prune_unlogged(home, logged, time.time() + seconds)
        return sorted(path.stem for path in home.origins.iterdir())

    assert left_after(2 * GRACE_SECONDS) == left_after(60, "a b") == ["a%20b", "gone"]
    assert left_after(2 * GRACE_SECONDS, "a b") == ["a%20b"]
