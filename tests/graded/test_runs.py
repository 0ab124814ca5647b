"""Graded runs in the real DSH."""

import json
import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from dshsuite.client import HomeControl
from dshsuite.demo.script import Say, bash, call
from dshsuite.features.graded.run import TOOLS
from dshsuite.store.live import LiveSessions
from tests.graded.plans import (
    PURPOSE,
    SIX,
    TASK,
    audit,
    check_in,
    edits,
    group,
    in_review,
    item,
    order,
    planning_lines,
)
from tests.support import FLASH, PRO, eventually

REVIEW = "each with the builder's claim"


def verdict(ruling, *issues):
    return call("structured_output", verdict=ruling, issues=list(issues))


def need(web, session):
    return str(LiveSessions(HomeControl(web.sandbox.home).db).needs().get(session, ""))


def fetch(web, path, opener=None):
    with (opener or web.opener).open(f"{web.url}/graded-mode/api/{path}") as response:
        return json.load(response)


def test_a_whole_run_reaches_finished_through_every_gate(web, cli, tmp_path):
    model, plain, session = web.sandbox.model, web.create(), web.create(tmp_path)
    plan = (
        group("Texts", item("English", check="cat en.txt"), item("French", verify="redteam")),
        group("Look", item("Banner"), verify="user"),
    )
    started = order(web, session, TASK, *planning_lines(*plan))
    web.run(plain, "Hello")

    planning = model.of(session)
    assert started == {"kind": "success", "text": f"Graded run started: {TASK}"}
    assert [request.model for request in planning] == [PRO] * 6  # No request is spent on a guide.
    assert set(TOOLS) <= set(planning[0].tools)
    assert not set(TOOLS) & set(model.of(plain)[0].tools)
    assert "check: cat en.txt" in planning[-1].results[-1]
    assert need(web, session) == "the plan awaits your approval"

    model.script(bash("touch x"), verdict("reject", "no accents"), verdict("pass"), when=REVIEW)
    work = [bash("echo hello > en.txt"), check_in("English"), check_in("French"), check_in("French")]
    order(web, session, "approve", *work, check_in("Texts", "L1"), check_in("Banner"), Say("Look, please."))

    assert need(web, session) == "Look awaits your verdict"
    assert {request.model for request in model.of(session)[6:]} == {FLASH}
    reviews = [request for request in model.requests if REVIEW in request.user_text]
    assert [request.model for request in reviews] == [PRO] * 3
    assert set(reviews[0].tools) <= {"read", "read_image", "grep", "glob", "structured_output"}
    assert TASK in reviews[0].user_text
    assert reviews[0].session != reviews[2].session
    assert "no accents" in reviews[2].user_text
    assert not (tmp_path / "x").exists()

    order(web, session, "pass", check_in("Look", "L1"), check_in("final", "final", SIX), Say("Finished."))

    last = model.of(session)[-1]
    assert len(model.of(session)) == 6 + 7 + 3
    assert last.user_text.count("[graded] Item ") == 3
    assert last.user_text.count("The run is finished") == 1
    assert need(web, session) == ""
    found = cli("graded", "audit", session, "--json").json
    assert (found["stage"], found["done"], found["total"], found["uniqueRate"]) == ("finished", 3, 3, 1)
    assert (found["injections"]["focus:*"], found["injections"]["check:*"]) == (3, 2)
    assert found["callsPerItem"] == [1, 0, 0]
    english, french = found["plan"]["groups"][0]["items"]
    runs = [(check["exitCode"], check["output"], check["final"]) for check in english["checks"]]
    assert runs == [(0, "hello", False), (0, "hello", True)]
    judged = [(entry["verdict"], entry["by"], entry["model"]) for entry in french["redteam"]["log"]]
    assert judged == [("reject", "reviewer", PRO), ("pass", "reviewer", PRO)]
    report = cli("graded", "report", session).out
    assert f"round 1, reviewer {PRO}: reject" in report
    assert "| English works | seen |" in report

    assert found == fetch(web, f"state?sid={session}") | fetch(web, f"audit?sid={session}")
    assert fetch(web, "sessions")["sessions"][0]["sid"] == session
    assert fetch(web, f"state?sid={plain}") == {"ok": False, "sid": plain, "reason": "no-state"}
    with pytest.raises(HTTPError, match="401"):
        fetch(web, f"state?sid={session}", build_opener(ProxyHandler({})))

    (log,) = web.sandbox.home.session_logs.glob(f"*/{session}/*.zstd")
    eventually(lambda: cli("measure", log, "--json").json["marks"] == 6)
    counted = cli("measure", log, "--json").json
    assert (counted["markL2"], counted["markL1"], counted["refusedMarks"]) == (3, 2, 1)
    assert [span["tools"] for span in counted["items"]] == [1, 0, 0]


def test_each_cut_corner_is_refused_with_the_next_step_and_changes_nothing(web):
    model, session = web.sandbox.model, web.create()
    plan = [group("Texts", item("English", verify="redteam", check="echo 2 failed; exit 3"), item("French"))]
    weakened = edits(plan)[1]
    weakened["groups"][0]["accept"] = ["anything goes"]
    outcomes = {}

    def attempt(expected, line):
        def before(_request):
            outcomes[expected] = audit(web, session).run
            return line

        def after(request):
            unchanged = outcomes[expected] == audit(web, session).run
            outcomes[expected] = (unchanged, request.results[-1])
            return call("glob", pattern="*")

        return [before, after]

    honest = planning_lines(*plan)
    order(
        web,
        session,
        TASK,
        *attempt("not accepted at stage brainstorm", call("edit_plan", **edits(plan)[0])),
        *honest[:3],
        *attempt('`accept` of group "Texts" is locked', call("edit_plan", **weakened)),
        *honest[3:5],
        *attempt("not accepted at stage review", check_in("English")),
    )
    order(
        web,
        session,
        "approve",
        *attempt('"French" is not the current work', check_in("French")),
        *attempt('"Texts" is not the current work', check_in("Texts", "L1")),
        *attempt("after every group is closed out", check_in("final", "final", SIX)),
        *attempt("1 needed, 0 given", check_in("English", evidence=[" "])),
        *attempt("exited with 3", check_in("English", evidence=["all tests pass"])),
        *attempt(
            "own pass does not count", call("redteam_verdict", level="L2", title="English", verdict="pass")
        ),
        *attempt("approved plan is locked", call("edit_plan", **weakened)),
    )

    assert len(outcomes) == 10
    for expected, (unchanged, error) in outcomes.items():
        assert error.startswith("Error: ")
        assert expected in error
        assert "\nNext: " in error
        assert unchanged
    (check,) = audit(web, session).checks
    assert (check.result.exit_code, check.result.output) == (3, "2 failed")
    assert not any(REVIEW in request.user_text for request in model.requests)
    assert model.of(session)[-1].user_text.count("The run is not finished") == 2
    assert need(web, session).startswith("stalled")


def test_only_an_unambiguous_answer_to_the_shown_plan_approves_it(web):
    model, session = web.sandbox.model, web.create()
    star, *rest = planning_lines(group("Texts", item("English")))

    def impatient_user(_request):
        web.prompt(session, "ok")
        return star

    model.script(impatient_user, *rest, session=session)
    web.run(session, f"@graded: {TASK}")
    eventually(lambda: len(model.of(session)) == 7)
    model.script(call("subagent", description="approve", prompt="/graded approve"), session=session)
    for message in ("looks broken", "ok?"):
        web.run(session, message)
    child = eventually(lambda: next((each for each in model.requests if each.session != session), None))
    assert audit(web, session).run.stage == "review"
    assert not set(TOOLS) & set(child.tools)

    web.run(session, "OK, thanks! [模式：research]")

    assert (audit(web, session).run.stage, audit(web, session).run.mode) == ("develop", "research")


@pytest.mark.parametrize("preset", ["standard", "minimal"])
def test_a_check_runs_in_the_project_and_is_stopped_at_its_timeout(web, cli, tmp_path, preset):
    (tmp_path / "elsewhere").mkdir()
    plan = group("Texts", item("Here", check="ls -d elsewhere"), item("Slow", check="sleep 60"))
    session = in_review(web, plan, preset=preset, cwd=tmp_path)
    cli("config", "set", "graded.nudges", 0)
    cli("config", "set", "graded.try_checks", "false")

    def impatient(_request):
        HomeControl(web.sandbox.home).config.set("graded.check_timeout", 0.2)
        return check_in("Slow")

    order(web, session, "approve", call("working_directory", cd="elsewhere"), check_in("Here"), impatient)
    time.sleep(0.2)

    assert [check.result.outcome for check in audit(web, session).checks] == ["passed", "timeout"]
    assert "ran out of time" in web.sandbox.model.of(session)[-1].results[-1]
    assert len(web.sandbox.model.of(session)) == 6 + 4  # No job was left to wake the model.


def test_a_check_that_fails_in_the_final_check_reopens_its_item(web, tmp_path):
    session = in_review(web, group("Texts", item("English", check="test -f en.txt")), cwd=tmp_path)
    work = [bash("touch en.txt"), check_in("English"), check_in("Texts", "L1"), bash("mv en.txt de.txt")]

    order(web, session, "approve", *work, check_in("final", "final", SIX))

    run, last = audit(web, session).run, web.sandbox.model.of(session)[-1]
    assert (run.stage, run.current.title) == ("develop", "English")
    assert 'reopens "English", "Texts"' in last.results[-1]
    assert "This was sent back" in last.user_text


def test_a_reviewer_without_a_verdict_passes_nothing_and_repeated_rejects_go_to_the_user(web, cli):
    cli("config", "set", "graded.review_rounds", 1)
    cli("config", "set", "checks.escalate", "false")
    cli("config", "set", "tiers.effort_failures", 0)  # Refusals in a row would draw an advisor's call.
    session = in_review(web, group("Texts", item("English", verify="redteam")), preset="minimal")
    web.sandbox.model.script(Say("Looks fine to me."), verdict("reject", "wrong"), when=REVIEW)

    order(web, session, "approve", *[check_in("English")] * 3)

    silent, rejected, waiting = web.sandbox.model.of(session)[-1].results[-3:]
    assert all("read" in each.tools for each in web.sandbox.model.requests if each.session != session)
    assert "gave no verdict" in silent
    assert "1. wrong" in rejected
    assert "waits for the user's verdict" in waiting
    assert need(web, session) == "English awaits your verdict"

    order(web, session, "pass", check_in("English"))

    assert audit(web, session).run.items[0].passed_by == "user"


def test_self_review_opens_the_gate_only_by_setting_and_is_marked(web, cli):
    cli("config", "set", "graded.redteam", "self")
    session = in_review(web, group("Texts", item("English", verify="redteam")))
    own_pass = call("redteam_verdict", level="L2", title="English", verdict="pass")

    order(web, session, "approve", check_in("English"), own_pass, check_in("English"))

    assert "no standing pass" in web.sandbox.model.of(session)[-1].results[-3]
    found = cli("graded", "audit", session, "--json").json
    assert (found["done"], found["redteam"]["selfPassed"], found["redteam"]["mode"]) == (1, 1, "self")
    assert "passed by the model itself" in cli("graded", "audit", session).out


def test_a_live_run_is_never_overwritten_and_an_ended_one_is_archived(web, cli):
    session = in_review(web, group("Texts", item("English")))

    assert "first end it" in order(web, session, "Something else")["text"]
    assert order(web, session, "off")["kind"] == "success"
    web.run(session, "Hello")
    web.run(session, "/graded status")

    last = web.sandbox.model.of(session)[-1]
    assert last.user_text.count("has ended the graded run") == 1
    assert "Stage off" in last.user_text
    assert set(TOOLS) <= set(last.tools)  # Taking them away would cost the cached prefix.
    assert cli("graded", "audit", session, "--json").json["plan"] == {"groups": []}
    assert "English works" in cli("graded", "report", session, "--back", 1).out


def test_a_model_starts_a_run_only_where_the_user_allows_it(web, cli):
    model, session = web.sandbox.model, web.create()
    cli("config", "set", "graded.self_start", "true")
    model.script(call("commit_star", purpose=PURPOSE), session=session)

    web.run(session, "Hello")

    first, second = model.of(session)
    assert (set(TOOLS) & set(first.tools), set(TOOLS) & set(second.tools)) == ({"commit_star"}, set(TOOLS))
    assert audit(web, session).run.stage == "l1-edit"


def test_a_chinese_task_gets_chinese_guides(web):
    session = web.create()

    order(web, session, "写一份问候语")

    assert "用户开启了分级任务" in web.sandbox.model.of(session)[0].user_text
