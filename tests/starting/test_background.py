"""Work that starts with no DSH running."""

from collections import Counter

import pytest

from dshsuite.demo.script import Hang, Say, call
from dshsuite.demo.web import WebDsh
from tests.starting.walk_away import walk_away
from tests.support import PRO, eventually


def states(cli):
    return {row["id"]: row["state"] for row in cli("sessions", "--json").json}


def leave_a_subagent_working(model, cli, folder):
    """Return a session whose turn has completed while its background subagent hangs."""
    requests = len(model.requests)
    scout = call("subagent", description="Scout", prompt="Look around", run_in_background=True)
    model.script(scout, Say("It is looking."), when="Delegate.")
    model.script(Hang(), when="Look around")
    session = cli("new", "Delegate.", "--cwd", folder).out.strip()
    eventually(lambda: len(model.requests) == requests + 3 and states(cli).get(session) == "idle")
    return session


@pytest.mark.posix("the scripts are for a POSIX shell")
def test_tasks_outlive_a_killed_host_and_move_on_to_the_web_profile(no_dsh, control, cli):
    model, work = no_dsh.model, no_dsh.workspace()
    cli("config", "set", "queue.resumes", 0, "--project", work)
    model.script(
        call("write", file_path="made.txt", content="made\n"), Say("I made it."), Hang(), when="Make a file."
    )
    session = cli("new", "Make a file.", "--cwd", work, "--tier", "strong", "--json").json["id"]
    assert cli("wait", session) == (0, "finished\n", "")
    assert (work / "made.txt").read_text() == "made\n"
    assert {request.model for request in model.of(session)} == {PRO}

    cli("send", session, "Now think.")
    eventually(lambda: len(model.of(session)) == 3)
    assert cli("wait", session, "--timeout", 0).status == 1

    delegating = leave_a_subagent_working(model, cli, work)

    cli("config", "set", "background.release_after", 600)  # A session that closes loses its count anyway.
    claims = walk_away(no_dsh, control, cli, count=3, queued=2)  # This kills the host.
    assert [claim for claim, holds in claims.items() if not holds] == []
    counts = "SELECT resumes FROM background_sessions"
    eventually(lambda: control.db.execute(counts).fetchall() == [(0,)] * 3, 10)

    assert cli("wait", session) == (1, "crashed\n", "")
    assert cli("wait", delegating) == (1, "its subagent did not finish: Scout\n", "")
    cli("send", delegating, "Never mind.")
    assert cli("wait", delegating).status == 0
    assert cli("send", session, "Go on.") == (0, "Sent.\n", "")
    assert cli("wait", session).status == 0
    assert all(text in model.of(session)[-1].user_text for text in ("Make a file.", "Now think.", "Go on."))

    cli("config", "set", "background", "{release_after: 0, end_after: 0}")
    eventually(lambda: not cli("host", "--json").json["running"])
    assert Counter(states(cli).values()) == {"ended": 5, "crashed": 1}  # The subagent stays as it was.
    assert not (no_dsh.home.root / "storages").exists()
    with WebDsh(no_dsh) as web:
        web.run(session, "And here?")
        assert "Go on." in model.of(session)[-1].user_text
        assert not cli("host", "--json").json["running"]


def test_a_missing_key_or_dsh_is_named_and_a_stop_is_no_crash(no_dsh, cli, monkeypatch, tmp_path):
    monkeypatch.delenv("DEEPSEEK_API_KEY")
    no_dsh.home.patch_file.unlink()
    run = cli("new", "Work.", "--cwd", tmp_path)
    assert run.status == 1
    assert "DEEPSEEK_API_KEY" in run.err
    eventually(lambda: not cli("host", "--json").json["running"], 10)
    assert states(cli) == {}

    monkeypatch.setenv("DEEPSEEK_API_KEY", "scripted")
    delegating = leave_a_subagent_working(no_dsh.model, cli, tmp_path)
    no_dsh.model.script(Hang())
    session = cli("new", "Work.", "--cwd", tmp_path).out.strip()
    eventually(lambda: no_dsh.model.of(session))
    cli("host", "stop")
    assert "aborted" in cli("wait", session).out
    assert cli("wait", delegating) == (1, "its subagent did not finish: Scout\n", "")

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sysconfig.get_path", lambda _name: str(tmp_path))
    assert "dsh is not on the PATH" in cli("new", "Work.", "--cwd", tmp_path).err
