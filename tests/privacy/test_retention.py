"""What we store of a session goes with DSH's log of it, and only then."""

import math
import shutil
import time

import pytest

from dshsuite.client import HomeControl
from dshsuite.contracts.tasks import NewTask
from dshsuite.demo.script import Say, bash, call
from dshsuite.demo.web import WebDsh
from dshsuite.features.alerts.tables import Alert, Outbox
from dshsuite.features.queue.tables import Queued, QueuedTasks
from dshsuite.features.retention.census import take_census
from dshsuite.features.retention.files import GRACE_SECONDS, delete_session_files, prune_unlogged
from dshsuite.features.retention.tables import SeenLogs
from dshsuite.features.savings.api import savings_report
from dshsuite.features.savings.originals import Originals
from dshsuite.home.files import write_atomically
from dshsuite.i18n import phrase
from tests.privacy.support import files_holding
from tests.privacy.test_modes import open_to_others
from tests.support import eventually, headless

SECRET = "hunter2hunter2"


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


def compare(web, cli):
    """Isolated runs whose check fails, which leave a comparison and copies."""
    folder = web.sandbox.workspace("compared", {"main.py": "marmalade"})
    lines = [Say("Done."), Say("BLOCKED: marmalade")]
    web.sandbox.model.script(*lines, *lines, when="Stir the marmalade")
    check = "echo marmalade API_KEY=$(printf %s hunter2 hunter2); false"
    variants = "--with", "default", "--with", "tiers.mode=cheap", "--runs", 1, "--parallel", 1
    options = "--cwd", folder, "--check", check, "--budget", 1, "--json"
    run = cli("compare", "Stir the marmalade", *variants, *options)
    return [session for variant in run.json for session in variant["sessions"]]


def test_a_deleted_session_leaves_no_text_and_keeps_its_figures(sandbox, cli):
    home, control = sandbox.home, HomeControl(sandbox.home)
    sandbox.install()
    with WebDsh(sandbox) as web:
        deleted, kept = work(web, "marmalade"), work(web, "quince")
        runs = [run["session"] for run in compare(web, cli)]
    Outbox(control.db).add(Alert("failed", deleted, None, 0, phrase("marmalade")), ["key"], math.inf)
    QueuedTasks(control.db).add(Queued(deleted, NewTask("marmalade", ""), None, 0))
    QueuedTasks(control.db).note_failure(deleted, f"API_KEY={SECRET}")
    (home.cache / "progress").mkdir(0o700)
    write_atomically(home.cache / "progress" / f"{deleted}.json", "marmalade")  # DSH and a panel were killed.
    assert cli("search", "marmalade", "--json").json
    assert cli("why").status == 0
    assert open_to_others(home.suite) == []
    assert files_holding(home.suite, SECRET) == []
    left_by_dsh = home.background / "storages" / "session_projcache" / "sessions" / f"{deleted}.json"
    left_by_dsh.parent.mkdir(parents=True)
    left_by_dsh.write_text("marmalade")
    saved = savings_report(control, {}).by_session[deleted].tokens
    assert files_holding(home.suite, "marmalade")

    for session in (deleted, *runs):
        shutil.rmtree(next(home.session_logs.glob(f"*/{session}")))
    with WebDsh(sandbox):
        eventually(lambda: deleted not in SeenLogs(control.db).roots())
    assert files_holding(home.suite, "marmalade") == []
    assert not list(home.suite.rglob(f"*{deleted}*"))
    assert not [*home.copy_records.glob("*.json"), *home.copies.iterdir()]
    assert {"state.db", f"{kept}.json"} <= {file.name for file in files_holding(home.suite, "quince")}
    assert savings_report(control, {}).by_session[deleted].tokens == saved
    assert Originals(control.db, home).size == control.db.value("SELECT TOTAL(size) FROM originals")


def test_the_log_of_a_short_run_is_noted(sandbox, control):
    sandbox.install()
    headless(sandbox)
    assert list(SeenLogs(control.db).roots().values()) == [str(sandbox.home.session_logs)]


def test_the_adapters_files_are_deleted_whatever_the_sessions_id(web, cli):
    home, session = web.sandbox.home, "fix(login)!*"
    web.rpc("session/create", request={"sessionId": session, "cwd": str(web.sandbox.workspace())})
    cli("tier", "strong", "--session", session)
    web.run(session, "Work.")
    (origin,) = eventually(lambda: list(home.origins.glob("fix*.json")))
    delete_session_files(home, session)
    assert not origin.exists()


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
