"""The model's own tools and the user's commands, in the real DSH."""

import json

import pytest

from dshsuite.client.sessions import find_session
from dshsuite.demo.script import Fail, Say, bash, call
from dshsuite.features.routing.texts import TEXTS
from tests.support import FLASH, PRO, eventually

B1 = {"provider": "backup", "model": "b1"}
LOOK = call("glob", pattern="*")
REMOVAL = bash("rm -r ./never-existed$UNSET; echo removed")
STRONG_CHAIN = {"strong": {"model": PRO, "effort": "max", "fallback": [B1]}}
WEAKER = ({"reasoningEffort": "off"}, {"fallback": []})


def is_paused(rig, session):
    return find_session(rig.control, session).remark is not None


def efforts(rig, session):
    return [request.effort for request in rig.model.of(session)]


def test_tools_and_prompt_are_small_and_never_change(rig):
    session = rig.dsh.create()
    rig.turn(session)
    rig.command(session, f"/tier set cheap deepseek-official {FLASH} low --fallback backup b1")
    rig.command(session, "/tier subagent strong")
    rig.turn(session)

    before, after = rig.model.of(session)
    ours = [tool for name, tool in before.tools.items() if name.startswith("tier_")]
    assert len(ours) == 7
    assert TEXTS["prompt"] in before.system
    assert len(json.dumps(ours)) + len(TEXTS["prompt"]) <= 2_900
    assert (after.system, after.tools, after.effort) == (before.system, before.tools, "low")


def test_a_wish_for_strong_ends_with_the_turn(rig):
    saved = rig.control.home.config_file.read_text()
    session = rig.dsh.create()
    assert rig.turn(session, call("tier_route", tier="strong", persist=True), LOOK) == [FLASH, PRO, PRO]
    assert "Nothing was saved" in rig.results(session)[0]
    assert rig.turn(session) == [FLASH]
    assert rig.control.home.config_file.read_text() == saved


def test_a_model_cannot_beat_a_pin_or_turn_routing_off(rig):
    session = rig.dsh.create()
    rig.command(session, "/tier cheap")
    wishes = call("tier_route", tier="strong"), call("tier_route", tier="off"), call("tier_status")

    assert rig.turn(session, *wishes) == [FLASH] * 4
    strong, off, status = rig.results(session)
    assert "Not applied: pinned for this session" in strong
    assert "Only the user" in off
    assert status.startswith("Mode cheap")


def test_a_model_configures_only_its_own_session_among_the_tiers_own_routes(rig):
    # Five refusals in a row would otherwise draw an advisor's call.
    rig.configure(tiers={"cheap": {"model": FLASH, "fallback": [B1]}, "effort_failures": 0})
    saved = rig.control.home.config_file.read_text()
    session, other = rig.dsh.create(), rig.dsh.create()
    refused = [
        call("tier_configure", tier="cheap", provider="deepseek-official", model="unheard-of"),
        call("tier_configure", tier="cheap", model=PRO),
        call("tier_configure", tier="strong", **B1),
        call("tier_configure", tier="strong", fallback=[B1]),
        call("tier_configure", tier="strong", followSession=True),
    ]
    lower_strong = call("tier_configure", tier="strong", reasoningEffort="high")
    promote = call("tier_configure", tier="cheap", persist=True, **B1)

    assert rig.turn(session, *refused, lower_strong, promote) == [FLASH] * 7 + ["b1"]
    assert "only the user can lower" in rig.model.requests[-1].results[5]
    assert all("is not among the routes" in result for result in rig.model.requests[-1].results[:5])
    assert rig.turn(other) == [FLASH]
    assert rig.control.home.config_file.read_text() == saved
    rig.configure(tiers={})
    assert rig.turn(session) == [FLASH], "a route that the user removed is gone for the model too"


def test_a_model_never_weakens_the_users_choice_and_a_change_of_mode_ends_its_wishes(rig):
    rig.configure(tiers=STRONG_CHAIN)
    session, promote = rig.dsh.create(), call("tier_configure", tier="strong", **B1)
    rig.turn(session, promote)
    rig.command(session, "/tier strong")
    no_thought, no_chain = (call("tier_configure", tier="strong", **each) for each in WEAKER)

    assert rig.turn(session, no_thought, promote, no_chain, Fail(402)) == [PRO] * 4 + ["b1"]
    assert len({request.effort for request in rig.model.requests if request.model == PRO}) == 1
    rig.command(session, "/tier plan")
    assert rig.turn(session) == [PRO]


def test_effort_climbs_the_models_own_ladder(rig):
    session, harder = rig.dsh.create(), call("tier_escalate_effort")
    rig.command(session, "/tier effort low")
    rig.turn(session, harder, harder, harder)
    assert "cannot go higher" in rig.results(session)[-1]
    rig.command(session, "/tier cheap")
    rig.turn(session)
    assert "has no effort medium, so high" in rig.command(session, "/tier effort medium")
    rig.turn(session)

    assert efforts(rig, session) == ["low", "high", "max", "max", "low", "high"]


def test_tool_calls_that_fail_in_a_row_raise_the_effort_where_that_is_nearly_free(rig):
    rig.configure(tiers={"nearly_free": 50_000})
    session, missing = rig.dsh.create(), [call("read", file_path=f"missing-{n}") for n in range(5)]
    rig.turn(session, *missing[:2], LOOK, *missing[2:])
    assert efforts(rig, session) == ["high"] * 6 + ["max"]
    assert rig.events(session, "effort") == ["effort → max: 3 tool calls failed in a row"]


def test_a_call_is_judged_by_the_tier_that_made_it_and_a_denial_raises_the_effort(rig):
    rig.configure(tiers={"nearly_free": 50_000})
    session = rig.dsh.create()
    rig.turn(session, REMOVAL, call("tier_route", tier="strong") + REMOVAL, REMOVAL)

    on_cheap, _switch, batched, on_strong = rig.results(session)
    assert [result.startswith("Error") for result in (on_cheap, batched, on_strong)] == [True, True, False]
    assert [(request.model, request.effort) for request in rig.model.of(session)][:3] == [
        (FLASH, "high"),
        (FLASH, "max"),
        (PRO, "max"),
    ]


def test_strong_that_fell_back_to_the_cheap_model_stays_under_the_guard(rig):
    rig.configure(
        tiers={
            "mode": "strong",
            "strong": {"model": PRO, "fallback": [{"provider": "deepseek-official", "model": FLASH}]},
        }
    )
    session = rig.dsh.create()
    rig.model.outages[PRO] = Fail(402)
    rig.model.follow([Say("DENY: nobody asked for this")], lambda request: not request.tools)
    rig.turn(session, REMOVAL)
    assert rig.results(session)[0].startswith("Error")
    assert rig.events(session, "guard")


def test_advice_is_one_strong_call_without_history(rig):
    session = rig.dsh.create()
    rig.model.script(Say("Use a B-tree.", stop_reason="max_tokens"), when="Which index?")
    ask = call("tier_advisor", question="Which index?", evidence="10M rows")

    assert rig.turn(session, ask, text="Private history") == [FLASH, PRO, FLASH]
    advice = rig.model.requests[1]
    assert (advice.tools, advice.effort, len(advice.messages)) == ({}, "max", 1)
    assert "10M rows" in advice.user_text
    assert "Private history" not in advice.user_text
    assert rig.results(session) == [f"Use a B-tree.\n{TEXTS['cut']}"]


def test_advice_walks_the_strong_chain_to_the_own_route(rig):
    rig.configure(tiers=STRONG_CHAIN)
    session = rig.dsh.create()
    rig.model.outages[PRO] = Fail(402)
    assert rig.command(session, "/advisor Which index?") == "Done.\n\n(backup/b1)"
    rig.model.outages["b1"] = Fail(401)
    assert f"so this is from deepseek-official/{FLASH}" in rig.command(session, "/advisor Which index?")
    rig.model.outages[FLASH] = Fail(400)
    error = rig.command(session, "/tier review the index", "error")

    assert [request.model for request in rig.model.requests] == [PRO, "b1", "b1", FLASH, FLASH, PRO, "b1"]
    assert error.startswith("FAILED")
    assert "backup/b1: 401" in error
    assert f"{PRO}: 402" in error


@pytest.mark.parametrize("action", ["pause", "cheap"])
def test_calls_for_advice_stop_at_the_budget(rig, action):
    prices = {"models": [{"model": PRO, "input": 0, "cache_read": 0, "output": 1_000}]}
    rig.configure(prices=prices, budgets={"session": 0.25, "action": action})
    session = rig.dsh.create()
    rig.model.follow([Say("x" * 400)] * 30, lambda request: request.model == PRO)  # About $0.10 each.
    calls = tuple(("tier_advisor", {"question": f"Question {n}?"}) for n in range(30))
    rig.model.script(Say(calls=calls), session=session)
    rig.dsh.prompt(session, "Ask away.")

    eventually(lambda: rig.events(session, "budget"))
    eventually(lambda: len(rig.model.of(session)) == 2 or is_paused(rig, session))
    assert sum(request.model == PRO for request in rig.model.requests) == 3


def test_an_empty_reply_is_no_advice(rig):
    rig.model.script(Say(" "), Say(" "), when="Which index?")
    assert "NO_TEXT" in rig.command(rig.dsh.create(), "/advisor Which index?", "error")


def test_with_routing_off_only_the_user_gets_advice(rig):
    session = rig.dsh.create()
    rig.command(session, "/tier off")
    assert rig.turn(session, call("tier_advisor", question="Which index?")) == [FLASH, FLASH]
    assert "routing is off" in rig.results(session)[0]
    assert PRO in rig.command(session, "/advisor Which index?")


def test_a_review_sees_the_changes_of_the_session_and_its_workers(rig):
    session = rig.dsh.create(rig.dsh.sandbox.workspace("reviewed", {"a.py": "limit = 1\n"}))
    rig.model.script(call("write", file_path="b.py", content="by_worker = True\n"), when="Write b")
    rig.model.script(Say("I cannot approve this.\n## Verdict\n**NEEDS-CHANGES**"), when="Focus: limits")
    rig.turn(
        session,
        call("read", file_path="a.py"),
        call("edit", file_path="a.py", old_string="limit = 1", new_string="limit = 2"),
        call("edit", file_path="a.py", old_string="not there", new_string="never written"),
        call("tier_worker", task="Write b"),
        bash("echo checked"),
        call("tier_review", focus="limits"),
    )

    (review,) = (request.user_text for request in rig.model.requests if request.model == PRO)
    assert (
        "edit a.py\n@@\n-limit = 1\n+limit = 2\nwrite b.py\n@@\n+by_worker = True\n$ echo checked" in review
    )
    assert "never written" not in review
    assert rig.results(session)[-1].startswith(f"NEEDS-CHANGES from deepseek-official/{PRO}")


def test_programs_get_the_fields_of_a_review_that_sees_their_edits(rig):
    session = rig.dsh.create(rig.dsh.sandbox.workspace("coded"), "ptc")
    rig.model.script(Say("Verdict: APPROVE"), when="+from_code")
    code = """await tools.write({file_path: "c.py", content: "from_code"});
        const {verdict, ok, tier, model} = await tools.tier_review({focus: "all"});
        return [verdict, ok, tier, model].join(" ");"""
    rig.turn(session, call("run_code", code=code, description="Write and review"))
    assert f"APPROVE true strong {PRO}" in rig.results(session)[0]


def test_set_saves_a_tier_and_leaves_the_session_on_its_own(rig):
    session, tiers = rig.dsh.create(), lambda: rig.control.config.settings().tiers
    assert "Both tiers are" in rig.command(session, "/tier set strong follow-session")
    rig.command(session, f"/tier SET Strong backup b1 LOW --fallback deepseek-official {PRO} max")
    assert rig.turn(session) == [FLASH]
    rig.command(session, "/tier set strong backup b1 medium")
    assert [entry.model for entry in tiers().strong.fallback] == [PRO]

    assert rig.command(session, "/tier plan").startswith("Plan mode: committed.")
    assert rig.turn(session) == ["b1"]
    assert "backup: b1 (low/medium)" in rig.command(session, "/tier models")
    assert "Requests: 1 strong, 1 cheap, 0 unrouted." in rig.command(session, "/advisor")


def test_bad_commands_say_what_is_wrong_and_save_nothing(rig):
    saved = rig.control.home.config_file.read_text()
    session = rig.dsh.create()
    for line, complaint in {
        "/tier fast": "status, auto, strong",
        "/tier strong now": "takes nothing",
        "/tier set": "Usage",
        "/tier set cheap backup": "Usage",
        "/tier set cheap nobody b1": "no provider nobody",
        "/tier set cheap backup b9": "no model b9",
        "/tier set cheap backup b1 hard": "not one of",
        "/tier set cheap backup b1 --fallback backup b1": "already",
        "/tier effort": "Usage",
        "/tier subagent all": "inherit, cheap, strong",
        "/tier review": "Usage",
    }.items():
        assert complaint in rig.command(session, line, "error")
    assert rig.control.home.config_file.read_text() == saved
    assert not rig.model.requests
