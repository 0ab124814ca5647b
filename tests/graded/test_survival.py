"""A run outlasts compaction, restarts and forks, and works wherever DSH does."""

import json
from itertools import repeat

from dshsuite.client import HomeControl
from dshsuite.demo.script import Say, call
from dshsuite.demo.web import WebDsh
from dshsuite.features.graded.api import stored_audit
from dshsuite.features.graded.run import TOOLS
from dshsuite.features.graded.store import Runs
from tests.graded.plans import PURPOSE, TASK, audit, check_in, group, in_review, item, order, planning_lines
from tests.support import engine_of, faults_of, sdk_host

PLAN = group("Texts", item("English", check="true"), item("French"))


def test_a_run_outlasts_its_engine_and_its_dsh_without_repeating_a_guide(sandbox, model, control):
    def kill_engine(_request):
        engine_of(control).kill()
        return call("glob", pattern="*")

    sandbox.install()
    control.config.set("graded.nudges", 0)
    with sdk_host(sandbox) as sdk:
        model.script(*planning_lines(PLAN), kill_engine, check_in("English"))
        sdk.run(f"/graded {TASK}", session_id="job")
        sdk.run("approve", session_id="job")
    with WebDsh(sandbox) as web:
        model.script(check_in("French"))
        web.run("job", "Go on")

    found, last = stored_audit(control, "job"), model.requests[-1]
    assert (found.progress, found.unique_rate) == ((2, 2), 1)
    assert last.user_text.count("[graded] Item ") == 2
    assert faults_of(sandbox.home) == []


def test_after_a_compaction_the_next_request_has_the_star_and_the_item_again(web, cli):
    cli("config", "set", "graded.nudges", 0)
    session = in_review(web, PLAN)
    order(web, session, "approve", Say("word " * 2_000))
    assert web.command(session, "/compact")["kind"] == "success"

    web.run(session, "Go on")
    web.run(session, "And on")

    for request in web.sandbox.model.of(session)[-2:]:
        assert "The user has approved the plan. The mode" not in request.user_text
        assert request.user_text.count(f"North Star: {PURPOSE}") == 1
        assert request.user_text.count("English works") == 1


def test_a_fork_gets_the_plan_without_its_approval(web):
    session = in_review(web, PLAN)
    order(web, session, "approve", check_in("English"))

    fork = web.rpc("session/fork", request={"sessionId": session})["sessionId"]
    web.sandbox.model.script(check_in("English"), session=fork)
    web.run(fork, "Go on")

    assert "not accepted at stage review" in web.sandbox.model.of(fork)[-1].results[-1]
    assert (audit(web, fork).progress, audit(web, session).progress) == ((0, 2), (1, 2))


def test_checks_and_reviews_work_from_a_program(web):
    model, session = web.sandbox.model, web.create(preset="ptc")

    def program(*lines):
        calls = (f"await tools.{name}({json.dumps(data)});" for line in lines for name, data in line.calls)
        return call("run_code", code="\n".join(calls), description="Run")

    plan = group("Texts", item("English", check="echo fine", verify="redteam"))
    order(web, session, TASK, program(*planning_lines(plan)))
    model.script(call("structured_output", verdict="pass", issues=[]), when="builder's claim")
    order(web, session, "approve", program(check_in("English")))

    found = audit(web, session)
    assert (found.run.items[0].passed_by, found.checks[0].result.output) == ("reviewer", "fine")
    (review,) = (request for request in model.requests if request.session != session)
    assert set(review.tools) == {"read", "read_image", "grep", "glob", "structured_output"}


def test_a_damaged_run_is_reported_and_kept(web):
    db, model = HomeControl(web.sandbox.home).db, web.sandbox.model
    session = in_review(web, PLAN)
    number = Runs(db).of_session(session).id
    db.execute("UPDATE graded_states SET state = ? WHERE run = ?", b'{"stage": "lost"}', number)
    (web.sandbox.home.suite / "graded" / f"{session}.json").unlink()

    fork = web.rpc("session/fork", request={"sessionId": session})["sessionId"]
    web.run(fork, "Hello")

    assert "damaged" in web.command(fork, "/graded status")["text"]
    assert set(TOOLS) <= set(model.of(fork)[0].tools)
    for each in (fork, session):
        assert web.command(each, "/graded off")["kind"] == "success"
    assert db.value("SELECT state FROM graded_states WHERE run = ?", number) == b'{"stage": "lost"}'


def test_a_compaction_in_mid_turn_is_made_up_for_in_the_same_request(sandbox, model, control):
    sandbox.install()
    sandbox.configure_plugin("compaction-basic", {"thresholdRatio": 0.03, "retainTokens": 10})
    control.config.set("graded.nudges", 0)
    look = call("glob", pattern="*")
    with sdk_host(sandbox) as sdk:
        model.script(*planning_lines(PLAN), Say("word " * 40_000) + look, look, look)
        model.follow(repeat(Say("A summary.")), lambda request: "consolidated summary" in request.user_text)
        sdk.run(f"/graded {TASK}", session_id="job")
        sdk.run("approve", session_id="job")

    steps = [request for request in model.requests if "consolidated summary" not in request.user_text][6:]
    assert "A summary." in steps[1].user_text
    assert [request.user_text.count("English works") for request in steps] == [1] * 4
