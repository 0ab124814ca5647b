"""What the real DSH sends with the router on."""

import pytest

from dshsuite.client import HomeControl
from dshsuite.config.scope import Scope
from dshsuite.demo.script import Fail, Hang, Say, bash, call
from dshsuite.demo.web import WebDsh
from tests.support import FLASH, PRO, eventually, write_settings

MINIMAL = "You are a helpful software engineer assistant."
STOCK = "You are a coding agent"
BUILDER = "You are a quick, practical builder."
ANCHORS = ("do not redo it", "Do not probe the environment", "once you know enough")
GUIDE = "For the task above"
SPEC_TOOLS = {"bash", "read", "edit", "glob", "grep"}
REACT_TOOLS = {"bash", "read", "write", "edit"}
LOOK = call("glob", pattern="*")


def start(web, *commands, preset="standard"):
    session = web.create(preset=preset)
    for line in commands:
        assert web.command(session, line)["kind"] == "success"
    return session


def turn(web, session, text, *lines):
    """The requests of one turn."""
    model = web.sandbox.model
    before = len(model.of(session))
    model.script(*lines, session=session)
    web.run(session, text)
    return model.of(session)[before:]


def configure(web, key, value):
    HomeControl(web.sandbox.home).config.set(key, value)


@pytest.mark.parametrize(
    ("preset", "task", "persona", "tools"),
    [
        ("standard", "Fix the parser", MINIMAL, SPEC_TOOLS),
        ("standard", "写一个贪吃蛇游戏", BUILDER, REACT_TOOLS),
        ("spec", "Look at the parser", "Think the whole problem through", REACT_TOOLS),
        ("react", "Build a parser", MINIMAL, {"bash"}),
    ],
)
def test_the_first_request_has_the_bands_persona_and_tools(web, preset, task, persona, tools):
    first, second = turn(web, start(web, f"/reasoning {preset}"), task, bash("true"))
    assert persona in first.system
    assert STOCK not in first.system
    assert "Current DSH file policy" in first.user_text
    assert set(first.tools) == tools
    assert {"web_search", "dev_router_status", "dev_router_mode", "dev_mode_subagent"} < set(second.tools)
    assert second.system == first.system


def test_the_sdk_profile_gets_persona_tools_and_guide(sdk, model, control):
    control.config.set("reasoning.preset", "standard")
    model.script(LOOK)
    first, second = model.of(sdk.run("Debug the parser").session_id)
    assert (MINIMAL in first.system, set(first.tools)) == (True, SPEC_TOOLS)
    assert "write" in second.tools
    [guided] = model.of(sdk.run("Look at the parser").session_id)
    assert GUIDE in guided.user_text


def test_off_by_default_and_a_begun_session_keeps_its_preset(web):
    session = start(web)
    [before] = turn(web, session, "Build a game")
    configure(web, "reasoning", {"preset": "standard", "band": "react"})
    [after] = turn(web, session, "Build another")
    assert STOCK in before.system
    assert not any(name.startswith("dev_") for name in before.tools)
    assert (after.system, after.tools) == (before.system, before.tools)
    assert "keeps the preset" in web.command(session, "/reasoning phased")["text"]


def test_a_late_pin_sets_the_persona_and_takes_no_tool_away(web):
    session = start(web, "/tier strong")
    [before] = turn(web, session, "Hello")
    assert "pinned" in web.command(session, "/reasoning react")["text"]
    [after] = turn(web, session, "Go on")
    assert BUILDER in after.system
    assert set(before.tools) < set(after.tools)


def test_the_family_is_that_of_the_routed_model_and_survives_a_switch(web):
    [flash] = turn(web, start(web, "/reasoning standard"), "Look at the parser")
    session = start(web, "/reasoning standard", "/tier strong")
    [pro] = turn(web, session, "Look at the parser")
    web.command(session, "/tier cheap")
    configure(web, "reasoning.personas.weak_pro", "Another persona")
    [switched] = turn(web, session, "Go on")
    assert (flash.model, pro.model, switched.model) == (FLASH, PRO, FLASH)
    assert all(anchor in flash.system and anchor not in pro.system for anchor in ANCHORS)
    assert MINIMAL in pro.system
    assert switched.system == pro.system
    assert "Another persona" not in str(switched.body["messages"])


def test_a_model_in_no_family_passes_through(web):
    configure(web, "reasoning.families.flash", [])
    [request] = turn(web, start(web, "/reasoning standard"), "Look at the parser")
    assert STOCK in request.system
    assert "web_search" in request.tools
    assert GUIDE not in request.user_text


def test_a_users_persona_stays_text(web):
    configure(web, "reasoning.personas.spec", "{minimal} Keep {{braces}} and {these}.")
    [request] = turn(web, start(web, "/reasoning standard"), "Fix it")
    assert MINIMAL + " Keep {{braces}} and {these}." in request.system


def test_plan_mode_holds(web):
    [stock] = turn(web, start(web, "/plan"), "Fix the parser")
    [routed] = turn(web, start(web, "/reasoning standard", "/plan"), "Fix the parser")
    sections = [set(request.system.split("\n\n")) for request in (stock, routed)]
    assert sections[1] - sections[0] == {MINIMAL}
    assert len(sections[0] - sections[1]) == 1
    assert set(routed.tools) == SPEC_TOOLS | {"exit_plan_mode", "ask_user_question"}


def test_a_guide_adds_no_request_and_comes_only_with_a_new_task(web):
    talk = ["Hello", "Add paging to the orders page", "Also sort the orders", "Write an overview of billing"]
    guided, plain = start(web, "/reasoning standard"), start(web)
    turns = [turn(web, guided, text, LOOK) for text in talk]
    assert [len(requests) for requests in turns] == [len(turn(web, plain, text, LOOK)) for text in talk]
    assert [requests[0].user_text.count(GUIDE) for requests in turns] == [0, 1, 1, 2]
    assert "edge cases" not in turns[2][0].user_text
    assert "edge cases" in turns[3][0].user_text


def test_a_failed_call_opens_all_tools_too(web):
    _first, second = turn(web, start(web, "/reasoning standard"), "Fix it", call("no_such_tool"))
    assert "web_search" in second.tools


def test_a_subagent_is_left_alone(web):
    configure(web, "reasoning.preset", "standard")
    session, model = start(web), web.sandbox.model
    turn(web, session, "Fix it", call("subagent", description="errand", prompt="Build a shed"))
    child = eventually(lambda: [request for request in list(model.requests) if request.session != session])[0]
    assert BUILDER not in child.system
    assert "web_search" in child.tools
    assert "dev_router_status" not in child.tools


@pytest.mark.parametrize(("preset", "tool"), [("ptc", "run_code"), ("minimal", "bash")])
def test_dshs_other_presets_keep_a_way_to_work(web, preset, tool):
    [request] = turn(web, start(web, "/reasoning standard", preset=preset), "Fix it")
    assert set(request.tools) == {tool}


def test_the_model_changes_its_own_mode_until_the_user_pins_one(web):
    session, other = start(web, "/reasoning standard", "/tier strong"), start(web, "/reasoning standard")
    turn(web, other, "Fix it")
    status = call("dev_router_status")
    lines = [status, call("dev_router_mode", mode="1"), call("dev_router_mode", mode=0.8), status]
    last = turn(web, session, "Fix it", *lines)[-1]
    before, refused, changed, after = last.results
    assert before.startswith(f"mode=0.00 band=spec\npersona={MINIMAL}\n")
    assert "override=no" in before
    assert "names no band" in refused
    assert "mode=0.80 band=react" in changed
    assert "testiness=suppressed\noverride=yes" in after
    assert BUILDER in last.system
    assert HomeControl(web.sandbox.home).config.source("reasoning.band", Scope(None, session)) == "default"
    assert "Band spec" in web.command(other, "/reasoning")["text"]

    assert "Band spec" in web.command(session, "/reasoning auto")["text"]
    web.command(session, "/reasoning band mixed")
    last = turn(web, session, "Go on", call("dev_router_mode", mode="react"))[-1]
    assert "only they can change it" in last.results[-1]
    assert "make it instead of describing it" in last.system


def test_a_trial_is_one_fresh_call_that_leaves_the_session_as_it_was(web):
    session, model = start(web, "/reasoning standard", "/tier strong"), web.sandbox.model
    model.follow([Say("x" * 3_001), Fail(400, "no way")], lambda request: not request.tools)
    trial = call("dev_mode_subagent", mode="react", task="Sketch it")
    requests = turn(web, session, "Fix it", trial, trial, call("dev_mode_subagent", mode="auto", task="x"))
    side = next(request for request in model.requests if not request.tools)
    assert (side.model, side.user_text, side.body["max_tokens"]) == (PRO, "Sketch it", 1_024)
    assert side.system.startswith(BUILDER)
    answered, failed, refused = requests[-1].results
    assert answered == "mode=1.00 band=react reasoning_chars=0 (answer cut short)\n" + "x" * 3_000
    assert "no way" in failed
    assert "auto is no style" in refused
    assert requests[-1].system == requests[0].system


def test_a_fork_keeps_the_band(web):
    session = start(web, "/reasoning standard")
    [first] = turn(web, session, "Build a game")
    fork = web.rpc("session/fork", request={"sessionId": session})["sessionId"]
    [forked] = turn(web, fork, "Fix it")
    assert (forked.system, forked.tools) == (first.system, first.tools)


def test_band_and_tools_outlast_a_restart(sandbox):
    sandbox.install()
    write_settings(sandbox.home)
    with WebDsh(sandbox) as web:
        session = start(web, "/reasoning standard", "/tier strong")
        before = turn(web, session, "Fix it", call("dev_router_mode", mode="react"))[-1]
    with WebDsh(sandbox) as web:
        [after] = turn(web, session, "Debug it")
    assert BUILDER in after.system
    assert after.tools == before.tools


def test_the_phases_open_tools_on_results(web):
    session = start(web, "/reasoning phased", "/tier strong")
    evidence = {"items": [{"label": "ran", "kind": "run", "result": "ok"}]}
    check = call("delivery_check", file="phased.txt", evidence=evidence)
    script = {
        "early": LOOK,
        "begin": call("phase_begin"),
        "locked": bash("true"),
        "catalog": call("tools_catalog"),
        "search": call("tools_catalog", query="bash", domain="exec"),
        "help": call("tools_help", name="write"),
        "advance": call("phase_advance"),
        "again": call("phase_begin"),
        "bad plan": call("todo_write"),
        "plan": call("todo_write", todos=[{"content": "Write it", "status": "pending"}]),
        "bad check": check,
        "shell": bash("echo done > phased.txt"),
        "check": check,
        "end": call("phase_advance"),
        "reset": call("dev_reset_experience"),
        "relocked": bash("true"),
        "status": call("dev_router_status"),
    }
    first, *later = turn(web, session, "Build a file", *script.values())
    after = dict(zip(script, later, strict=True))
    result = {name: request.results[-1] for name, request in after.items()}

    assert set(first.tools) == {"phase_begin"}
    assert "Call phase_begin first" in result["early"]
    assert "read" in after["begin"].tools
    assert "bash opens in phase 2" in result["locked"]
    assert "grep(pattern" in result["catalog"]
    assert "bash(" not in result["catalog"]
    assert "bash opens in phase 2" in result["search"]
    assert "file_path" in result["help"]
    assert "write opens in phase 2" in result["help"]
    assert "todo_write" in result["advance"]
    assert "Already in phase 1" in result["again"]
    assert "bash" not in after["bad plan"].tools
    assert "bash" in after["plan"].tools
    assert result["bad check"].startswith('{"ok":false')
    assert "subagent" not in after["shell"].tools
    assert result["check"].startswith('{"ok":true')
    assert "subagent" in after["check"].tools
    assert "last phase" in result["end"]
    assert "bash opens in phase 2" in result["relocked"]
    assert "phase=0 understand" in result["status"]
    assert later[-1].user_text.count("works in four phases") == 1
    assert all(request.system == first.system for request in later)
    assert later[-1].tools == after["check"].tools


def test_a_reload_takes_up_the_saved_persona_in_the_callers_session_alone(web):
    session = start(web, "/reasoning phased", "/tier strong")
    turn(web, session, "Build it", call("phase_begin"))
    configure(web, "reasoning.personas.spec", "A new persona.")
    lines = call("dev_reload_preset_live", targetSessionId="other"), call("dev_reload_preset_live")
    _first, refused, reloaded = turn(web, session, "Go on", *lines)
    assert "A new persona." not in refused.system
    assert "A new persona." in reloaded.system


@pytest.mark.parametrize("preset", ["standard", "phased"])
def test_another_features_tools_stay_in_view(web, preset):
    def first_request(*commands):
        session = start(web, *commands, "/graded Build a shed")
        request = eventually(lambda: web.sandbox.model.of(session))[0]
        web.cancel(session)
        return request

    [stock] = turn(web, start(web), "Hello")
    graded_tools = set(first_request().tools) - set(stock.tools)
    narrowed = first_request(f"/reasoning {preset}")
    assert graded_tools
    assert graded_tools | {"ask_user_question"} <= set(narrowed.tools)
    assert "web_search" not in narrowed.tools
    assert preset == "phased" or BUILDER in narrowed.system


def test_a_message_that_no_person_wrote_sets_no_band(web):
    session, model = start(web, "/reasoning standard"), web.sandbox.model
    model.script(Hang(), session=session)
    web.command(session, "/goal Build a shed, and build it well")
    request = eventually(lambda: model.of(session))[0]
    web.command(session, "/goal clear")
    assert "Build a shed" in request.user_text
    assert "Band weak: no first message" in web.command(session, "/reasoning")["text"]
