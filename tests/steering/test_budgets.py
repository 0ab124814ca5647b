"""Budgets and the repeat detector, judged by what the real DSH sends."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dshsuite.client import HomeControl
from dshsuite.config.scope import Scope
from dshsuite.contracts.hosts import live_sessions
from dshsuite.demo.script import Say, bash, call
from dshsuite.demo.web import WebDsh
from dshsuite.store.journal import Journal
from dshsuite.store.side_calls import SideCall, SideCalls
from tests.faults.locks import state_locked
from tests.steering.support import BY_THE_TOKEN, glob, kill_engine, need_of
from tests.support import FLASH, PRO, eventually, faults_of, sdk_host, write_settings


@pytest.fixture
def home(web):
    write_settings(web.sandbox.home, BY_THE_TOKEN)
    return web.sandbox.home


def configure(home, session, key, value):
    HomeControl(home).config.set(key, value, Scope(session=session))


def journalled(home, session, kind):
    entries = Journal(HomeControl(home).db).of_session(session)
    return [str(entry.text) for entry in reversed(entries) if entry.kind == kind]


def test_a_budget_counts_earlier_turns_subagents_and_side_calls(web, home, cli):
    model, session = web.sandbox.model, web.create()
    errand = call("subagent", description="look", prompt="Look around")
    model.script(errand, session=session)
    model.script(Say("Nothing to see."), when="Look around")
    web.run(session, "Delegate")
    eventually(lambda: "Nothing to see." in model.of(session)[-1].user_text)
    web.wait(session)
    SideCalls(HomeControl(home).db).book(
        SideCall(time.time(), session, "advisor", "deepseek-official", PRO, 0, 0, 0, 7)
    )
    spent = 7 + sum(charge.output for charge in model.bill)

    assert len({charge.session for charge in model.bill}) == 2
    assert f"session budget: ${spent}.00 of $10.00, then alert" in cli("send", session, "/budget 10").out
    for _turn in range(2):
        web.run(session, "Go on")
    assert journalled(home, session, "budget") == [f"session budget: ${spent}.00 of $10.00"]
    assert model.of(session)[-1].user_text.count("Go on") == 2


def test_cheap_beats_a_pinned_tier_from_the_next_request_until_the_budget_is_raised(web, home):
    model, session = web.sandbox.model, web.create()
    web.command(session, "/tier strong")
    web.command(session, "/budget 5 cheap")
    model.script(glob("a"), glob("b"), session=session)
    web.run(session, "Work")
    configure(home, session, "budgets.session", 1_000)
    web.run(session, "More")

    assert [request.model for request in model.of(session)] == [PRO, FLASH, FLASH, PRO]


def test_a_pause_keeps_its_prompt_through_a_stop_and_a_resume_grants_the_amount_again(web, home, cli):
    model, session = web.sandbox.model, web.create()
    web.command(session, "/budget 1 pause")
    web.run(session, "First")
    web.prompt(session, "Second")
    assert eventually(lambda: need_of(home, session)) == "paused, session budget: $2.00 of $1.00"
    assert "/resume" in cli("send", session, "/approve").err
    web.cancel(session)
    web.wait(session)
    eventually(lambda: not need_of(home, session))
    assert len(model.of(session)) == 1

    model.script(glob("a"), session=session)
    assert "$2.00 of $3.00" in cli("send", session, "/resume").out
    eventually(lambda: len(model.of(session)) == 2 and need_of(home, session))
    assert model.of(session)[1].user_text.count("Second") == 1

    configure(home, session, "budgets.session", None)
    web.wait(session)
    assert len(model.of(session)) == 3
    assert "No budget or repeat" in cli("send", session, "/resume").err


def test_a_held_prompt_is_sent_once_when_the_pause_ends(web, home):
    session = web.create()
    web.command(session, "/budget 1 pause")
    web.run(session, "First")
    web.prompt(session, "Second")
    eventually(lambda: need_of(home, session))
    configure(home, session, "budgets.session", None)
    web.wait(session)
    assert [request.user_text.count("Second") for request in web.sandbox.model.of(session)] == [0, 1]


def test_a_paused_subagent_shows_on_its_root_and_resumes_from_there(web, home, cli):
    model, session = web.sandbox.model, web.create()
    configure(home, session, "budgets.repeats", {"limit": 3, "action": "pause"})
    model.script(*[glob("a")] * 4, when="Circle about")
    errand = call("subagent", description="look", prompt="Circle about")
    model.script(errand, session=session)
    web.prompt(session, "Delegate")

    assert eventually(lambda: need_of(home, session)) == "paused, glob gave the same result 3 times"
    (child,) = {request.session for request in model.requests} - {session}
    assert len(model.of(child)) == 3
    assert cli("send", session, "/resume").status == 0
    eventually(lambda: len(model.of(child)) == 5)


@pytest.mark.parametrize(
    ("action", "models", "entries"),
    [("alert", [PRO] * 5, 1), ("cheap", [PRO, PRO, FLASH, FLASH, PRO], 1), ("off", [PRO] * 5, 0)],
)
def test_a_repeat_is_flagged_once_and_its_action_ends_with_the_turn(web, home, action, models, entries):
    model, session = web.sandbox.model, web.create()
    web.command(session, "/tier strong")
    configure(home, session, "budgets.repeats", {"limit": 2, "action": action})
    model.script(*[bash("echo same")] * 3, session=session)
    web.run(session, "Work")
    web.run(session, "Something else")

    assert [request.model for request in model.of(session)] == models
    assert len(journalled(home, session, "repeat")) == entries


def test_a_new_session_and_a_fork_have_spent_nothing(web, home, cli):
    session = web.create()
    eventually(
        lambda: session in live_sessions(HomeControl(home))
    )  # DSH answers before the engine has heard.
    assert cli("send", session, "/budget").out.splitlines()[1:] == ["No budget is set."]
    web.command(session, "/budget 1 pause")
    web.run(session, "Work")
    fork = web.rpc("session/fork", request={"sessionId": session})["sessionId"]
    web.run(fork, "Go on")

    assert len(web.sandbox.model.of(fork)) == 1
    assert "$2.00 of $1.00" in cli("send", session, "/budget").out


def test_an_unpriced_route_is_flagged_and_not_counted_as_free(web, home, cli):
    session = web.create()
    configure(home, session, "tiers.cheap", {"provider": "backup", "model": "b1"})
    web.command(session, "/budget 1 pause")
    web.run(session, "Work")

    flag = "backup/b1 is unpriced, so no budget counts it"
    assert eventually(lambda: journalled(home, session, "budget")) == [flag]
    assert flag in cli("send", session, "/budget").out


def test_a_daily_pause_counts_another_dsh_without_us_and_outlasts_engines(sandbox, model, control, cli):
    model.script(Say("x" * 400))
    with sdk_host(sandbox) as stock:
        stock.run("Spend", session_id="earlier")
    sandbox.install()
    sandbox.home.prepare()
    sandbox.home.config_file.write_text(BY_THE_TOKEN + "budgets: {day: 100, action: pause}\n")

    with ThreadPoolExecutor() as pool, sdk_host(sandbox) as dsh:
        turn = pool.submit(dsh.run, "Keep this prompt", session_id="later")
        for _restart in range(2):
            eventually(lambda: need_of(sandbox.home, "later"))
            kill_engine(sandbox.home)
        assert (
            eventually(lambda: need_of(sandbox.home, "later")) == "paused, daily budget: $101.00 of $100.00"
        )
        assert not model.of("later")
        assert cli("send", "later", "/resume").status == 0
        turn.result(30)
        kill_engine(sandbox.home)
        dsh.run("No second pause", session_id="later")

    assert [request.user_text.count("Keep this prompt") for request in model.of("later")] == [1, 1]
    assert len(journalled(sandbox.home, "later", "budget")) == 1
    assert not faults_of(sandbox.home)


@pytest.mark.parametrize("is_killed", [False, True], ids=["ended", "killed"])
def test_a_held_prompt_outlasts_a_restart_of_dsh(sandbox, model, is_killed):
    sandbox.install()
    sandbox.home.prepare()
    sandbox.home.config_file.write_text(BY_THE_TOKEN + "budgets: {session: 1, action: pause}\n")
    with WebDsh(sandbox) as dsh:
        session = dsh.create()
        dsh.run(session, "First")
        dsh.prompt(session, "Second")
        eventually(lambda: need_of(sandbox.home, session))
        if is_killed:
            dsh.process.kill()
    assert len(model.of(session)) == 1

    sandbox.home.config_file.unlink()
    with WebDsh(sandbox) as dsh:
        dsh.run(session, "Third")
    assert model.of(session)[-1].user_text.count("Second") == 1


def test_waiting_for_a_running_job_is_no_repeat_but_polling_a_finished_one_is(web, home):
    model, session = web.sandbox.model, web.create()
    configure(home, session, "budgets.repeats", {"limit": 3})
    model.script(
        call("bash", command="sleep 20", description="Idle", run_in_background=True), session=session
    )
    web.run(session, "Start it")
    job = re.search(r"bash-\w+", model.of(session)[-1].results[-1])[0]
    wait = call("job_output", job_id=job, wait=True, timeout_ms=20)
    model.script(*[wait] * 5, session=session)
    web.run(session, "Wait for it")
    assert model.of(session)[-1].results[-1] == "(no new output)\n[status: running]"
    assert not journalled(home, session, "repeat")

    model.script(call("job_kill", job_id=job), *[wait] * 6, session=session)
    web.run(session, "End it")
    assert eventually(lambda: journalled(home, session, "repeat")) == [
        "job_output gave the same result 3 times"
    ]


def test_logs_in_another_folder_count_and_hold_a_budget(sandbox, model, cli):
    sandbox.install()
    sandbox.configure_plugin("session-persistence-jsonl", {"root": "../kept elsewhere"})
    sandbox.home.prepare()
    sandbox.home.config_file.write_text(BY_THE_TOKEN + "budgets: {session: 1, action: pause}\n")
    with WebDsh(sandbox) as dsh:
        session = dsh.create()
        dsh.run(session, "First")
        dsh.prompt(session, "Second")
        assert eventually(lambda: need_of(sandbox.home, session)) == "paused, session budget: $2.00 of $1.00"

    assert not sandbox.home.session_logs.exists()
    assert [(row["title"] != "", row["cost"]) for row in cli("sessions", "--json").json] == [(True, 2)]


def test_side_calls_reach_a_budget_while_the_database_is_locked(web, home):
    model, session = web.sandbox.model, web.create()
    web.command(session, "/budget 50 pause")
    model.script(Say(calls=call("tier_advisor", question="Which way?").calls * 3), session=session)
    model.script(*[Say("x" * 400)] * 3, when="Which way?")
    with state_locked(home):
        web.prompt(session, "Work")
        eventually(lambda: len(model.bill) == 2)
        time.sleep(1)  # Long enough for a further request, if one were let through.
        assert len(model.bill) == 2

    assert eventually(lambda: need_of(home, session)) == (
        f"paused, session budget: ${sum(charge.output for charge in model.bill)}.00 of $50.00"
    )
    assert len(model.bill) == 2
