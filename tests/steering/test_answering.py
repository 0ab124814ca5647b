"""Approvals, questions and plan reviews, answered from outside the real DSH."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from dshsuite.client import HomeControl
from dshsuite.contracts.hosts import ask_session, live_sessions
from dshsuite.demo.script import Hang, call
from dshsuite.errors import Refusal
from dshsuite.features.steering.api import attending
from dshsuite.features.steering.asks import Choice
from dshsuite.features.steering.messages import AnswerAsk
from tests.steering.browser import Browser
from tests.steering.support import DATABASE, asks_of, escalating_write, kill_engine, need_of
from tests.support import eventually, faults_of, headless, sdk_host

PANEL = """
import sys
from dshsuite.client import HomeControl
from dshsuite.features.steering.api import attending
from dshsuite.home import Home
with attending(HomeControl(Home.locate())):
    print(flush=True)
    sys.stdin.read()
"""


def test_send_answers_questions_by_number_label_and_own_words(web, cli):
    model, session = web.sandbox.model, web.create()
    checks = DATABASE | {"id": "checks", "multi_select": True}
    questions = [DATABASE, checks, {"id": "name", "question": "Its name?"}]
    model.script(call("ask_user_question", questions=questions), session=session)
    web.prompt(session, "Set up")
    (ask,) = eventually(lambda: asks_of(web.sandbox.home, session))

    assert need_of(web.sandbox.home, session) == "asks: Which database?"
    assert "2. SQLite - One file" in cli("send", session, "/answer").out
    assert "Give 3 answers" in cli("send", session, "/answer 2").err
    assert "Use /answer" in cli("send", session, "/approve").err
    assert cli("send", session, "/answer 2 | postgres, 2 | shop").status == 0
    web.wait(session)

    assert model.of(session)[-1].results[0].replace(" ", "") == (
        '{"answers":[{"id":"db","selected":["SQLite"]},{"id":"checks","selected":["Postgres","SQLite"]},'
        '{"id":"name","selected":[],"custom":"shop"}]}'
    )
    assert need_of(web.sandbox.home, session) is None
    with pytest.raises(Refusal, match="already"):
        ask_session(HomeControl(web.sandbox.home), session, AnswerAsk(ask.id, (Choice("db", ("Postgres",)),)))


def test_a_plan_is_sent_back_with_a_reason_and_then_approved(web, cli):
    model, session, home = web.sandbox.model, web.create(), web.sandbox.home
    web.command(session, "/plan")
    model.script(*(call("exit_plan_mode", plan=f"# Plan {n}") for n in (1, 2)), session=session)
    web.prompt(session, "Plan it")
    for plan, line in (("# Plan 1", "/reject add tests"), ("# Plan 2", "/approve")):
        eventually(lambda plan=plan: [ask for ask in asks_of(home, session) if plan in str(ask)])
        assert cli("send", session, line).status == 0
    web.wait(session)

    rejected, approved = model.of(session)[-1].results
    assert "their feedback: add tests" in rejected
    assert "approved" in approved.lower()


def test_stop_ends_a_turn_and_withdraws_its_question(web, cli):
    model, session, home = web.sandbox.model, web.create(), web.sandbox.home
    model.script(Hang(), call("ask_user_question", questions=[DATABASE]), session=session)
    for underway in (lambda: model.of(session), lambda: asks_of(home, session)):
        assert cli("send", session, "Work").status == 0
        eventually(underway)
        assert cli("send", session, "/stop").out == "Stopped.\n"
        web.wait(session)

    eventually(lambda: not asks_of(home, session))
    assert len(model.of(session)) == 2
    assert "No turn is running" in cli("send", session, "/stop").err


def test_stop_ends_subagents_too_and_their_end_starts_no_turn(web, cli):
    model, session = web.sandbox.model, web.create()
    model.script(Hang(), Hang(), when="Look around")
    errand = call("subagent", description="look", prompt="Look around")
    model.script(errand + errand, session=session)
    web.run(session, "Delegate")
    eventually(lambda: len(model.requests) == 4)
    children = {request.session for request in model.requests} - {session}

    assert cli("send", session, "/stop").status == 0
    eventually(lambda: not children & live_sessions(HomeControl(web.sandbox.home)).keys())
    assert not web.is_running(session)
    assert len(model.requests) == 4
    web.run(session, "Carry on")
    assert "Carry on" in model.of(session)[-1].user_text


def test_the_first_answer_wins_and_the_other_prompt_is_withdrawn(web, cli):
    model, session, home = web.sandbox.model, web.create(), web.sandbox.home
    model.script(*[call("ask_user_question", questions=[DATABASE])] * 2, session=session)
    with closing(Browser(web)) as browser:
        web.prompt(session, "Ask twice")
        prompt = browser.next("waterfall")
        eventually(lambda: asks_of(home, session))
        assert cli("send", session, "/answer sqlite").status == 0
        assert browser.next("cancel")["eventId"] == prompt["eventId"]

        prompt = browser.next("waterfall")
        eventually(lambda: asks_of(home, session))
        browser.answer(prompt, {"answers": [{"id": "db", "selected": ["Postgres"]}]})
        web.wait(session)

    eventually(lambda: not need_of(home, session))
    assert "not waiting" in cli("send", session, "/answer sqlite").err
    first, second = model.of(session)[-1].results
    assert ("SQLite" in first, "Postgres" in second) == (True, True)


def test_an_sdk_session_waits_for_approval_only_while_a_panel_is_open(sandbox, control, model, cli):
    sandbox.env["DSH_PERMISSION_MODE"] = "workspace-write"
    sandbox.install()
    with sdk_host(sandbox) as dsh, ThreadPoolExecutor() as pool:

        def write(name):
            model.script(escalating_write(name))
            return pool.submit(dsh.run, "Write", session_id=name)

        def outcome(turn, name):
            turn.result(30)
            return model.of(name)[-1].results[0]

        with attending(HomeControl(sandbox.home, readonly=True)):
            assert "no approval channel" in outcome(write("unattended"), "unattended")

        with attending(control):
            turn = write("allowed")
            (ask,) = eventually(lambda: asks_of(sandbox.home, "allowed"))
            assert "file_path: allowed.txt" in ask.questions[0].detail
            for _restart in range(2):
                kill_engine(sandbox.home)
                eventually(lambda: need_of(sandbox.home, "allowed"))
            assert cli("send", "allowed", "/approve").status == 0
            assert "Created file" in outcome(turn, "allowed")

            turn = write("refused")
            eventually(lambda: asks_of(sandbox.home, "refused"))
            assert cli("send", "refused", "/reject use the docs folder").status == 0
            assert "rejected" in outcome(turn, "refused")
            assert "use the docs folder" in model.of("refused")[-1].user_text

        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", PANEL], **pipes) as panel:
            panel.stdout.readline()
            turn = write("abandoned")
            eventually(lambda: asks_of(sandbox.home, "abandoned"))
            assert not turn.done()
            panel.kill()
            assert "no approval channel" in outcome(turn, "abandoned")

    assert [file.name for file in sandbox.workspace().iterdir()] == ["allowed.txt"]
    assert not faults_of(sandbox.home)


def test_a_headless_run_takes_an_approval_and_goes_on_when_the_panel_closes(sandbox, control, model, cli):
    sandbox.env["DSH_PERMISSION_MODE"] = "workspace-write"
    sandbox.install()
    model.script(escalating_write("first"), escalating_write("second"))
    with ThreadPoolExecutor() as pool:
        with attending(control):
            run = pool.submit(headless, sandbox)
            (session,) = eventually(lambda: live_sessions(control))
            eventually(lambda: asks_of(sandbox.home, session))
            assert cli("send", session, "/approve").status == 0
            eventually(lambda: "second.txt" in str(asks_of(sandbox.home, session)))
        assert run.result(30).returncode == 0

    first, second = model.requests[-1].results
    assert "Created file" in first
    assert "no approval channel" in second
