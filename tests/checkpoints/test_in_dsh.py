"""Checkpoints in the real DSH."""

import io
import shutil
import stat
import sys
import threading
from contextlib import closing

import pytest

from dshsuite.client import HomeControl
from dshsuite.demo.script import Say, bash, call
from dshsuite.demo.web import WebDsh
from dshsuite.features.checkpoints.store import CheckpointStore, store_file, stores_folder
from dshsuite.features.checkpoints.writers import writers_of
from dshsuite.store.journal import Journal
from tests.checkpoints.support import contents
from tests.support import eventually, write_settings

FILES = {"a.txt": "one\n", "old/b.txt": "two\n"}
UNGUARDED = "guard: {action: off}"
"""These tests destroy the user's files on purpose."""
NOTICE = "The user has taken back changes"


@pytest.fixture
def folder(web, request):
    write_settings(web.sandbox.home, UNGUARDED)
    return web.sandbox.workspace(request.node.name[:60], FILES)


@pytest.fixture
def session(web, folder):
    return web.create(folder)


@pytest.fixture
def listed(cli):
    def listed(session, *options):
        return {row["path"]: row["change"] for row in cli("changes", session, "--json", *options).json}

    return listed


def turn(web, session, *lines):
    web.sandbox.model.script(*lines)
    web.run(session, "Work.")
    return web.sandbox.model.requests[-1]


def running_calls(web, folder):
    with closing(CheckpointStore(store_file(web.sandbox.home, str(folder)))) as store:
        return writers_of(store)


def test_turns_are_recorded_restored_and_the_agent_is_told_once(web, cli, folder, session, listed):
    start = contents(folder)
    turn(web, session, call("read", file_path="a.txt"))
    assert not store_file(web.sandbox.home, str(folder)).exists()
    edit = call("edit", file_path="a.txt", old_string="one", new_string="1")
    turn(web, session, edit, call("write", file_path="new/c.txt", content="three\n"))
    (folder / "mine.txt").write_text("the user's")
    last = turn(web, session, bash("mv old moved; chmod +x a.txt"))
    assert not {"restore", "changes"} & set(last.tools)
    assert "checkpoint" not in (last.system + last.user_text).replace(str(folder), "")

    assert listed(session, "--turn", 1) == {}
    assert listed(session, "--turn", 2) == {"a.txt": "modified", "new/c.txt": "added"}
    assert listed(session, "--turn", 3) == {
        "a.txt": "modified",
        "old/b.txt": "deleted",
        "moved/b.txt": "added",
    }
    assert "-one\n+1\n" in cli("changes", session).out
    changed = contents(folder)

    assert cli("restore", session, "--yes").status == 0
    assert contents(folder) == start | {"mine.txt": changed["mine.txt"]}
    told = turn(web, session, bash("true")).user_text
    assert told.count(NOTICE) == 1
    assert "- new/c.txt (deleted)" in told
    assert turn(web, session).user_text.count(NOTICE) == 1
    assert listed(session) == {}

    assert cli("restore", session, "--undo", "--yes").status == 0
    assert contents(folder) == changed
    assert "undone their last restore" in turn(web, session).user_text
    for path in (stores_folder(web.sandbox.home), *stores_folder(web.sandbox.home).iterdir()):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077


def test_the_cli_asks_and_takes_paths_as_they_are_typed(web, cli, folder, session, monkeypatch):
    turn(web, session, bash("echo 1 > a.txt; echo 2 > old/b.txt"))
    monkeypatch.setattr(sys, "stdin", io.StringIO(""))
    asked = cli("restore", session)
    assert (asked.status, (folder / "a.txt").read_text()) == (1, "1\n")
    assert "revert a.txt" in asked.out
    assert "not among these changes" in cli("restore", session, "../a.txt", "--yes").err

    with monkeypatch.context() as agent:
        agent.setenv("DSH_SHELL", "1")
        assert "only reads" in cli("restore", session, "--yes").err

    monkeypatch.chdir(folder / "old")
    monkeypatch.setattr(sys, "stdin", io.StringIO("Y\r\n"))
    assert cli("restore", session, "./b.txt").status == 0
    assert [(folder / name).read_text() for name in FILES] == ["1\n", "two\n"]
    assert cli("restore", session, folder / "a.txt", "--yes").status == 0
    assert (folder / "a.txt").read_text() == "one\n"


def test_the_slash_command_restores_only_what_it_has_shown(web, folder, session):
    turn(web, session, bash("echo 1 > a.txt"))
    turn(web, session, bash("rm old/b.txt"))
    assert web.command(session, "/changes")["text"] == "M  a.txt\nD  old/b.txt"
    assert "Nothing has changed yet" in web.command(session, "/restore yes")["text"]
    assert "bring back old/b.txt" in web.command(session, "/restore turn 2")["text"]
    assert not (folder / "old/b.txt").exists()

    assert "Restored 1 file." in web.command(session, "/restore yes")["text"]
    assert [(folder / name).read_text() for name in FILES] == ["1\n", "two\n"]
    assert "from turn 2 of this session" in turn(web, session).user_text
    assert web.command(session, "/restore turn two")["kind"] == "error"
    web.command(session, "/restore undo yes")
    assert not (folder / "old/b.txt").exists()


def test_what_the_user_saves_while_the_model_replies_is_not_the_agents(web, folder, session, listed):
    def after_an_edit(_request):
        (folder / "mine.txt").write_text("mine")
        (folder / "a.txt").write_text("mine\n")
        return bash("echo more >> a.txt")

    turn(web, session, bash("ls"), after_an_edit)
    assert listed(session) == {"a.txt": "modified"}
    web.command(session, "/restore a.txt yes")
    assert (folder / "a.txt").read_text() == "mine\n"


def test_a_file_moved_out_of_an_ignored_folder_outlives_a_restore(web, cli, folder, session):
    (folder / ".gitignore").write_text("old/\n")
    turn(web, session, bash("mv old/b.txt b.txt; touch made"), bash("echo more >> b.txt"))
    cli("restore", session, "--yes")
    assert not (folder / "made").exists()
    assert "moved here" in cli("restore", session, "--yes").out
    assert (folder / "b.txt").read_text() == "two\n"


def test_a_subagents_changes_are_its_roots(web, folder, session, listed):
    child = [bash("echo child > child.txt"), Say("Written.")]
    web.sandbox.model.follow(child, lambda request: request.session != session)
    turn(web, session, call("subagent", description="Write", prompt="Write a file."))
    assert eventually(lambda: listed(session)) == {"child.txt": "added"}
    eventually(lambda: not any(item["running"] for item in web.rpc("session/list", _request={})["items"]))


def test_a_programs_changes_are_recorded(web, folder, listed):
    session = web.create(folder, "ptc")
    code = 'await tools.write({file_path: "by-tool.txt", content: "x"});'
    code += 'await tools.bash({command: "rm a.txt", description: "Remove"});'
    assert (
        "Error" not in turn(web, session, call("run_code", code=code, description="Change files")).results[0]
    )
    assert listed(session) == {"by-tool.txt": "added", "a.txt": "deleted"}


def test_a_background_job_is_followed_past_its_turn(web, cli, folder, session, listed):
    job = "until [ -e ../go ]; do sleep 0.05; done; echo late > late.txt"

    def after_an_edit(_request):
        eventually(lambda: all(writer.is_unattended for writer in running_calls(web, folder)))
        (folder / "a.txt").write_text("the user's")
        return Say("It runs.")

    turn(web, session, call("bash", command=job, description="Wait", run_in_background=True), after_an_edit)
    assert "still running" in cli("changes", session).err
    (folder.parent / "go").touch()
    eventually(lambda: "late.txt" in listed(session))
    certain = {row["path"]: row["certain"] for row in cli("changes", session, "--json").json}
    assert certain == {"late.txt": True, "a.txt": False}
    cli("restore", session, "--yes")
    assert not (folder / "late.txt").exists()
    assert (folder / "a.txt").read_text() == "the user's"


def test_two_sessions_that_write_at_once_are_named(web, cli, folder, session, listed):
    other, model = web.create(folder), web.sandbox.model
    waiting = bash("touch first; until [ -e sec*nd ]; do sleep 0.05; done")  # It does not name that file.
    model.follow([waiting], lambda request: request.session == session)
    model.follow([bash("touch second")], lambda request: request.session == other)
    web.prompt(session, "Work.")
    eventually((folder / "first").exists)
    web.run(other, "Work.")
    web.wait(session)
    assert (listed(session), listed(other)) == ({"first": "added"}, {"second": "added"})
    assert f"Session {other.removeprefix('session-')[:8]} wrote in this folder" in cli("changes", session).err


def test_a_cancelled_commands_changes_are_recorded(web, folder, session, listed):
    web.sandbox.model.script(bash("touch begun; sleep 30"))
    web.prompt(session, "Work.")
    eventually((folder / "begun").exists)
    web.cancel(session)
    assert eventually(lambda: listed(session)) == {"begun": "added"}


def test_refusals_and_failures_are_said(web, cli, folder, session, listed):
    def warnings(session):
        entries = Journal(HomeControl(web.sandbox.home).db).of_session(session)
        return [str(entry.text) for entry in entries if entry.kind == "checkpoint"]

    at_home = web.create(web.sandbox.folder)
    assert turn(web, at_home, bash("expr 1"), bash("expr 2")).results == ["1\n", "2\n"]
    assert len(eventually(lambda: warnings(at_home))) == 1
    refused = cli("changes", at_home)
    assert refused.status == 1
    assert "is or holds a home folder" in refused.err
    assert not store_file(web.sandbox.home, str(web.sandbox.folder)).exists()

    file = store_file(web.sandbox.home, str(folder))
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(b"garbage" * 1000)
    turn(web, session, bash("touch x"))
    assert "were damaged" in eventually(lambda: warnings(session))[0]
    assert listed(session) == {"x": "added"}

    write_settings(web.sandbox.home, "checkpoints: {limits: {files: 2}}")
    turn(web, session, bash("touch y"), call("write", file_path="z", content=""))
    assert listed(session, "--turn", 2) == {"z": "added"}
    assert "more than 2 files" in eventually(lambda: cli("changes", session, "--turn", 2).err)

    write_settings(web.sandbox.home, "checkpoints: {enabled: false}")
    turn(web, session, bash("touch w"))
    assert "turned off" in eventually(lambda: cli("changes", session, "--turn", 3).err)


@pytest.mark.posix("DSH has no bash on Windows.")
def test_a_large_tree_is_saved_while_the_model_replies(web, folder, session, listed):
    for number in range(5_000):
        (folder / f"f{number}").touch()
    file, saved = store_file(web.sandbox.home, str(folder)), threading.Event()

    def reply(_request):
        eventually(file.exists)
        saved.set()
        (folder / "f1").write_text("the user's")
        return bash("rm a.txt")

    turn(web, session, reply)
    assert saved.is_set()
    assert listed(session) == {"a.txt": "deleted"}


def test_a_closed_session_is_told_later_and_a_deleted_one_is_forgotten(sandbox, cli):
    sandbox.install()
    write_settings(sandbox.home, UNGUARDED)
    kept, gone = (sandbox.workspace(name, {"a.txt": name}) for name in ("kept", "gone"))
    with WebDsh(sandbox) as web:
        sessions = [web.create(folder) for folder in (kept, gone)]
        for session in sessions:
            turn(web, session, bash("echo changed > a.txt"))
    assert cli("restore", sessions[0], "--yes").status == 0
    shutil.rmtree(next(sandbox.home.session_logs.glob(f"*/{sessions[1]}")))
    file = store_file(sandbox.home, str(gone))

    def holds_session():
        stored = b"".join(part.read_bytes() for part in file.parent.glob(f"{file.name}*"))
        return b"changed" in stored or b"gone" in stored or sessions[1].encode() in stored

    assert holds_session()
    with WebDsh(sandbox) as web:
        assert turn(web, sessions[0], bash("touch later")).user_text.count(NOTICE) == 1
        eventually(lambda: not holds_session())
    assert [row["turns"] for row in cli("changes", sessions[0], "--json").json] == [[2]]
