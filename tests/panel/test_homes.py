"""A home that is not there."""

import subprocess
import sys
from pathlib import Path

import pytest

REPORTS = [["sessions"], ["usage"], ["status"], ["savings"], ["savings", "replay"], ["config", "get"]]


@pytest.mark.parametrize("report", REPORTS)
def test_a_report_refuses_a_mistyped_home_and_never_makes_one(cli, tmp_path, report):
    mistyped = cli(*report, "--home", tmp_path / "dhs")
    assert (mistyped.status, mistyped.out) == (2, "")
    assert "no DSH home at" in mistyped.err
    assert cli(*report).status == 0  # Nor does $DSH_HOME exist yet.
    assert list(tmp_path.iterdir()) == []


def test_the_panel_refuses_a_mistyped_home(tmp_path):
    command = [Path(sys.executable).with_name("dshsuite-tui"), "--home", tmp_path / "dhs"]
    run = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=30)
    assert (run.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "no DSH home at" in run.stderr


def test_a_setting_can_be_saved_before_dsh_has_run(cli, tmp_path):
    assert cli("config", "set", "tiers.mode", "cheap", "--home", tmp_path / "new").status == 0
    assert cli("config", "get", "tiers.mode", "--home", tmp_path / "new").out == "cheap\n"


def test_a_setting_is_for_a_session_or_a_project(cli):
    run = cli("config", "set", "tiers.mode", "cheap", "--session", "s1", "--project", ".")
    assert (run.status, run.err) == (2, "dshsuite: Choose --session or --project.\n")
