"""Our files and exports are for their owner alone."""

import os

import pytest

from dshsuite.demo.script import bash

pytestmark = pytest.mark.posix("Windows has no mode bits.")


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(folder):
    paths = (folder, *folder.rglob("*"))
    return [path for path in paths if not path.is_symlink() and path.stat().st_mode & 0o077]


def test_a_folder_made_by_hand_is_mended(control, cli, tmp_path):
    suite, dotfile = control.home.suite, tmp_path / "theme.yaml"
    (suite / "themes").mkdir(parents=True)
    (suite / "graded" / "deep").mkdir(parents=True)
    for file in (suite / "state.db", suite / "graded" / "deep" / "run.json", dotfile):
        file.touch()
    (suite / "themes" / "mine.yaml").symlink_to(dotfile)
    assert cli("install").status == 0
    assert open_to_others(suite) == []
    assert dotfile.stat().st_mode & 0o044


@pytest.mark.parametrize("command", ["install", "usage", "doctor", "status", "tier strong"])
def test_what_a_command_creates_is_private(control, cli, command):
    cli(*command.split())
    assert open_to_others(control.home.suite) == []


def test_what_a_session_creates_is_private(web, cli):
    session = web.create()
    web.sandbox.model.script(bash("true"), session=session)
    web.run(session, "Work")
    assert cli("send", session, "/tier strong").status == 0
    assert open_to_others(web.sandbox.home.suite) == []


@pytest.mark.parametrize("exists", [False, True])
def test_an_export_is_private(control, cli, tmp_path, exists):
    export = tmp_path / "results.jsonl"
    if exists:
        export.touch()
    cli("savings", "replay", "--emit", export)
    assert export.stat().st_mode & 0o777 == 0o600
