"""Reports on homes and logs that are not as usual."""

import json
import shutil
import subprocess
import sys

import pytest

from dshsuite.client import HomeControl
from dshsuite.store.side_calls import SideCall, SideCalls
from dshsuite.store.snapshot import DatabaseSnapshot
from tests.support import FLASH, PRO
from tests.usage.support import DEEPSEEK, SUNDAY, LogWriter, used

ADVICE = SideCall(SUNDAY, "s1", "advice", DEEPSEEK, PRO, 20, 0, 0, 0)


@pytest.fixture
def home(sandbox):
    return sandbox.home


@pytest.mark.parametrize("patch", ["cordis.patch.yml", "profiles/web/cordis.patch.yml"])
@pytest.mark.parametrize("root", ["{home}/kept", "!!js dshHomePath('kept')"])
def test_logs_are_found_where_a_patch_file_puts_them(home, cli, patch, root):
    LogWriter(home, "moved").run(used(5))
    home.session_logs.rename(home.root / "kept")
    LogWriter(home, "earlier").run(used(1))
    (home.root / patch).parent.mkdir(parents=True, exist_ok=True)
    row = f"- id: session-persistence-jsonl\n  config:\n    root: {root.format(home=home.root)}\n"
    (home.root / patch).write_text(row, "utf-8")

    assert cli("usage", "--json").json["total"]["input"] == 6


def test_a_depth_marks_a_subagent_that_has_no_origin(home, cli):
    LogWriter(home, "root").run(used(1))
    LogWriter(home, "child", parentSession="root", delegationDepth=1).run(used(1))
    LogWriter(home, "fork", parentSession="root", delegationDepth=0).run(used(1))

    parents = {row["id"]: row["parent"] for row in cli("sessions", "--json").json}
    assert parents == {"root": None, "child": "root", "fork": None}


@pytest.mark.parametrize("depth", [900, 990, 100_000])
@pytest.mark.parametrize("kind", ["assistant/message", "request/header", "session/title", "tool/call"])
def test_a_deeply_nested_line_hides_no_other(home, cli, kind, depth):
    writer, nested = LogWriter(home).run(used(1)), "[" * depth + "]" * depth
    writer.lines.append(f'{{"type":"{kind}","data":{{"title":{nested}}}}}\n'.encode())
    writer.flush().run(used(20))

    assert cli("usage", "--json").json["total"]["input"] == 21
    assert cli("savings", "replay").status == 0


def test_a_header_with_no_request_behind_it_does_not_name_the_model(home):
    writer = LogWriter(home).begin().request(PRO).event("request/context", provider=DEEPSEEK, model=PRO)
    summary = writer.use(FLASH).fail(used(7)).end("aborted").read().summary
    assert (summary.model, [part.model for part in summary.meter.slices()]) == (PRO, [PRO])


def test_reports_work_on_a_read_only_mount(home):
    unshare = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("mounting needs a user namespace")
    LogWriter(home).run(used(1))
    database = HomeControl(home).db
    SideCalls(database).book(ADVICE)
    database.connection.close()
    main = "import sys; from dshsuite.cli import main; sys.exit(main(sys.argv[1:]))"
    script = 'mount --bind "$DSH_HOME" "$DSH_HOME" && mount -o remount,bind,ro "$DSH_HOME"'
    script += ' && for verb in usage sessions status; do "$0" -c "$1" $verb --json || exit; echo @; done'

    run = subprocess.run([*unshare, "sh", "-c", script, sys.executable, main], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    usage, sessions, status = map(json.loads, run.stdout.split("@\n")[:3])
    assert (usage["total"]["input"], len(sessions), status["working"]) == (21, 1, 0)


def test_a_snapshot_follows_a_database_that_is_being_written(control):
    original = SideCalls(control.db)
    snapshot = SideCalls(DatabaseSnapshot(control.home.state_file))
    before = snapshot.db.revision()
    original.book(ADVICE)

    assert snapshot.db.revision() != before
    assert snapshot.after(0) == [(1, ADVICE)]
