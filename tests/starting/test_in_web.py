"""Sessions that we start, fork and rename in the user's own web DSH."""

import io
from pathlib import Path

import pytest
import zstandard
from filelock import FileLock

from dshsuite.client import HomeControl
from dshsuite.client.sessions import find_session
from dshsuite.client.starting import NewTask, fork_session, new_session_id, rename_session, start_session
from dshsuite.contracts.hosts import ask_session
from dshsuite.demo.script import Fail, Hang, Say, call
from dshsuite.errors import Refusal
from dshsuite.features.graded.api import GradedOrder, give_order
from dshsuite.features.queue.api import GoOn
from tests.support import eventually


def closed_copy(control, source, edit=lambda events: events):
    """Return the folder of a copy of a session's log, which no DSH has open."""
    folder, session = Path(find_session(control, source).folder), new_session_id()
    (log,) = folder.glob("*.zstd")
    with zstandard.open(log, "rt", encoding="utf-8") as lines:
        header, *events = lines
    closed = folder.with_name(session)
    closed.mkdir()
    frames = (text.replace(source, session) for text in (header, edit("".join(events))))
    (closed / log.name).write_bytes(b"".join(zstandard.compress(frame.encode()) for frame in frames))
    return closed


def test_a_task_starts_once_with_its_options(web, cli):
    control, model = HomeControl(web.sandbox.home), web.sandbox.model
    task = NewTask("\ufeffMove the\r\ninvoices.\n", str(web.sandbox.workspace()), graded=True, budget=2)
    model.script(call("ask_user_question", questions=[{"id": "db", "question": "Which database?"}]))
    session = start_session(control, task)
    waited = cli("wait", session)
    assert (waited.status, "Which database?" in waited.out) == (1, True)
    assert start_session(control, task, session) == session
    (request,) = model.of(session)
    assert "Move the\ninvoices." in request.user_text
    assert cli("graded", "audit", session, "--json").json["stage"] == "brainstorm"
    assert float(cli("config", "get", "budgets.session", "--session", session).out) == 2
    assert not cli("host", "--json").json["running"]
    eventually(lambda: session in (web.sandbox.home.root / "storages" / "workspace.json").read_text())


def test_wait_succeeds_only_for_work_that_is_done(web, cli, monkeypatch):
    model, session = web.sandbox.model, web.create()
    assert cli("wait", session).out == "it has had no turn\n"
    model.script(Say("Which database?"), Say("Moved."), Say("I will think about a plan."), session=session)
    cli("send", session, "Move \udcff it.")
    assert cli("wait", session) == (1, "its reply asks you something: Which database?\n", "")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\ufeffThe\r\n新的.\r\n".encode())))
    cli("send", session, "-")
    assert cli("wait", session).status == 0
    assert all(text in model.of(session)[-1].user_text for text in ("Move ? it.", "\nThe\n新的."))
    cli("send", session, "/graded Move more.")
    assert cli("wait", session).out == "the graded run has not finished\n"
    assert "not UTF-8" in cli("checks", "reject", session, "\udcff").err


def test_a_fork_has_the_history_up_to_its_turn(web, cli):
    control, model = HomeControl(web.sandbox.home), web.sandbox.model
    model.script(Say("One."), Fail(400), Say("Three."))
    session = web.create(preset="minimal")
    assert cli("send", session, "First.").status == 0  # At once, before the engine has recorded it.
    assert cli("wait", session).status == 0
    cli("send", session, "Second.")
    assert cli("wait", session).out.startswith("failed")
    assert rename_session(control, find_session(control, session), "Counting") == "Counting"

    with pytest.raises(Refusal, match="has ended"):
        fork_session(control, find_session(control, session), 3)
    fork = fork_session(control, find_session(control, session), 1)
    assert find_session(control, fork).title == "Counting (fork)"
    web.run(fork, "Instead.")
    request = model.of(fork)[-1]
    assert ("First." in request.user_text, "Second." in request.user_text) == (True, False)
    assert request.tools.keys() == model.of(session)[0].tools.keys()


@pytest.mark.posix("DSH locks a session in another way there")
def test_a_closed_session_takes_an_order_unless_another_dsh_holds_it(web, cli):
    control, model = HomeControl(web.sandbox.home), web.sandbox.model
    source = web.create()
    web.run(source, "Remember the number 7.")
    assert cli("wait", source).status == 0
    closed = closed_copy(control, source)
    session = closed.name

    with FileLock(closed / "session.lock"):
        assert "Another DSH has that session open" in cli("send", session, "Hello.").err
    assert "started" in give_order(control, session, GradedOrder("start", "Double it."))
    request = eventually(lambda: model.of(session))[0]
    assert ("number 7" in request.user_text, "Hello." in request.user_text) == (True, False)


def test_a_turn_goes_on_if_a_shutdown_ended_it_but_not_if_the_user_did(web, cli):
    control, model, stopped = web.control, web.sandbox.model, web.create()
    model.script(Hang(), session=stopped)
    web.prompt(stopped, "Count the invoices.")
    eventually(lambda: model.of(stopped))
    web.cancel(stopped)
    assert "aborted" in cli("wait", stopped).out
    by_user, by_shutdown = '"reason":{"kind":"user"}', '"reason":{"kind":"disposed"}'
    cut = closed_copy(control, stopped, lambda events: events.replace(by_user, by_shutdown)).name

    assert [ask_session(control, each, GoOn(had_subagents=False)) for each in (stopped, cut)] == [False, True]
    assert "Count the invoices." in eventually(lambda: model.of(cut))[0].user_text


@pytest.mark.parametrize(
    "arguments",
    [[" \n"], ["Work.", "--cwd", "nowhere"], ["Work.", "--tier", "best"], ["Work.", "--budget=0"]],
)
def test_a_bad_task_starts_nothing(no_dsh, cli, arguments):
    assert cli("new", *arguments).status == 2
    assert not no_dsh.home.background.exists()
    assert not list(no_dsh.home.session_configs.iterdir())
