"""`install`, `uninstall` and `doctor`."""

import sys
import time

import pytest

from dshsuite.contracts.tasks import NewTask
from dshsuite.features.queue.api import Queued, QueuedTasks, wake_dispatcher
from dshsuite.home.entry import installed_entry, our_entry
from dshsuite.home.locks import is_held
from dshsuite.home.patch import PatchFile
from tests.support import FLASH, headless

OTHER_ROWS = """\
# My rows.
- id: hmr   # aligned
  disabled: !!js '!ctx.get(''profileContext'')'

- insert:
    - id: mine
      name: "./mine.mjs"
      disabled: true
# The end.
"""


def test_install_routes_dsh_and_is_idempotent(sandbox, model, cli):
    sandbox.home.patch_file.write_text(OTHER_ROWS)
    assert cli("doctor").status == 1
    first = cli("install")
    assert (first.status, "own model at effort max" in first.out) == (0, True)
    installed = sandbox.home.patch_file.read_text()
    assert "Already" in cli("install").out
    assert sandbox.home.patch_file.read_text() == installed
    assert cli("doctor", "--json").json["healthy"]

    cli("tier", "strong")
    headless(sandbox)
    assert [(request.model, request.effort) for request in model.requests] == [(FLASH, "max")]

    cli("uninstall")
    assert sandbox.home.patch_file.read_text() == OTHER_ROWS


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, "[]\n"),
        ("", "[]\n"),
        ("[]", "[]\n"),
        ("# Mine.\n", "# Mine.\n[]\n"),
        ("# Mine.\n[]\n", "# Mine.\n[]\n"),
        ("\ufeff# Mine.\r\n- id: a\r\n", "# Mine.\n- id: a\n"),
        ("---\n  - id: a", "---\n  - id: a\n"),
        ("[{id: a, disabled: !!js 'x'}]\n", "- {id: a, disabled: !!js 'x'}\n"),
    ],
)
def test_any_patch_file_survives_a_round_trip(sandbox, before, after):
    home = sandbox.home
    if before is not None:
        home.patch_file.write_bytes(before.encode())
    sandbox.install()
    assert installed_entry(home) == our_entry(home)
    assert PatchFile(home).remove("dshsuite")
    assert home.patch_file.read_text() == after


def test_rows_and_comments_added_after_ours_stay(sandbox, cli):
    sandbox.install()
    sandbox.home.patch_file.write_text(sandbox.home.patch_file.read_text() + OTHER_ROWS)
    cli("uninstall")
    assert sandbox.home.patch_file.read_text() == OTHER_ROWS


@pytest.mark.parametrize("broken", ["- id: [oops\n", "id: not-a-list\n"])
def test_a_broken_patch_file_is_left_alone(sandbox, cli, broken):
    sandbox.home.patch_file.write_text(broken)
    run = cli("install")
    assert (run.status, "cordis.patch.yml" in run.err) == (1, True)
    assert sandbox.home.patch_file.read_text() == broken


def test_nothing_is_installed_if_the_engine_does_not_start(sandbox, cli, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(sandbox.folder / "gone"))
    assert "does not start" in cli("install").err
    assert not sandbox.home.patch_file.exists()


@pytest.mark.parametrize(
    "arguments", [["install"], ["uninstall"], ["tier", "off"], ["config", "set", "ui.theme", "x"]]
)
def test_an_agents_shell_only_reads(sandbox, cli, monkeypatch, arguments):
    monkeypatch.setenv("DSH_SHELL", "1")
    assert cli(*arguments).status == 1
    assert not sandbox.home.config_file.exists()
    assert cli("config", "get", "tiers.mode").out == "auto\n"


@pytest.mark.parametrize(
    "arguments", [["tier", "fastest"], ["tier"], ["nonsense"], ["config", "get", "nope"]]
)
def test_bad_usage_exits_with_2(cli, arguments):
    run = cli(*arguments)
    assert (run.status, run.out) == (2, "")


def test_uninstall_stops_the_queue_and_keeps_its_tasks(control, cli):
    tasks, lock = QueuedTasks(control.db), control.home.background / "dispatcher.lock"
    tasks.add(Queued("later", NewTask("Work", "."), time.time() + 3_600, time.time()))
    wake_dispatcher(control)
    assert is_held(lock)
    assert "Queued tasks go on" in cli("uninstall").out
    assert not is_held(lock)
    assert tasks.cancel("later")
