"""Failing routes, in the real DSH with two providers."""

import socket
import time

import pytest

from dshsuite.client.sessions import find_session
from dshsuite.config.scope import Scope
from dshsuite.demo.script import NO_CREDIT, NO_SUCH_EFFORT, CutOff, ErrorInStream, Fail, Hang, Say, call
from dshsuite.features.routing.api.chains import list_links, retry_routes
from dshsuite.features.routing.status import RoutingStatus
from tests.support import FLASH, PRO, eventually, sdk_host, write_settings

B1 = {"provider": "backup", "model": "b1"}
DEEPSEEK_PRO = {"provider": "deepseek-official", "model": PRO}
LOOK = call("glob", pattern="*")


def chain(*fallback, **tiers):
    return {"cheap": {"model": FLASH, "fallback": list(fallback)}, **tiers}


@pytest.mark.parametrize(
    ("failure", "tries"),
    [
        (Fail(401), 1),
        (Fail(402), 1),
        (Fail(429, headers={"retry-after": "30"}), 1),
        (Fail(429), 2),
        (Fail(503), 2),
    ],
    ids=["401", "402", "429 with a long wait", "429", "503"],
)
def test_the_same_step_finishes_on_the_chain(rig, failure, tries):
    rig.configure(tiers=chain(B1))
    session = rig.dsh.create()
    rig.model.outages[FLASH] = failure

    assert rig.turn(session, text="Rename the module") == [FLASH] * tries + ["b1"]
    assert rig.model.requests[-1].user_text.count("Rename the module") == 1
    assert rig.events(session, "fallback") == [f"{FLASH} failed ({failure.status}) → backup/b1"]


@pytest.mark.parametrize(
    "outage",
    [
        ErrorInStream(),
        Say("Half", stop_reason="error"),
        CutOff(),
        NO_CREDIT,
        Fail(400, "Access denied: Arrearage"),
        Fail(400, "r1 is not a valid model ID"),
        Fail(418, "Something that no provider has said yet"),
    ],
    ids=repr,
)
@pytest.mark.parametrize("down", [FLASH, "b1"])
def test_any_other_failure_moves_on_and_is_remembered(rig, outage, down):
    rig.configure(tiers=chain(B1) if down == FLASH else {"cheap": B1})
    session, healthy = rig.dsh.create(), "b1" if down == FLASH else FLASH
    rig.model.outages[down] = outage

    assert rig.turn(session) in ([down, healthy], [down, down, healthy])
    assert rig.turn(session) == [healthy]
    tiers = rig.control.config.settings().tiers
    links = list_links(rig.control, tiers, time.time())
    assert [link.route.model for link in links if link.cooldown and link.last_failure] == [down]


@pytest.mark.parametrize("status", [400, 401, 403, 404])
def test_a_strong_route_that_the_key_lacks_ends_on_the_own_route(rig, status):
    rig.configure(tiers={"mode": "strong", "cheap": {}})
    session = rig.dsh.create()
    rig.model.outages[PRO] = Fail(status)
    assert rig.turn(session, LOOK) == [PRO, FLASH, FLASH]
    assert f"{PRO} failed ({status})" in rig.command(session, "/tier")
    assert rig.turn(rig.dsh.create()) == [FLASH]


def test_a_gateway_that_serves_only_the_model_that_dsh_was_started_on(sandbox):
    own = "deepseek-v4-flash"
    sandbox.install()
    write_settings(sandbox.home, "tiers: {mode: strong}")
    sandbox.model.served = {own}
    sandbox.model.script(
        call("tier_advisor", question="Why?"), call("tier_worker", task="Dig"), session="job"
    )
    with sdk_host(sandbox, model=own) as harness:
        assert harness.run("Hello", session_id="job").finish_reason == "completed"
    advice, worker = sandbox.model.of("job")[-1].results
    assert (advice.startswith("Done."), own in advice, "completed" in worker) == (True, True, True)


def test_an_effort_that_the_provider_refuses_rests_alone(rig):
    rig.control.home.config_file.write_text("tiers: {mode: strong}")
    session = rig.dsh.create()
    rig.model.outages[FLASH, "max"] = NO_SUCH_EFFORT
    rig.turn(session, LOOK)
    assert [request.effort for request in rig.model.requests] == ["max", "high", "high"]
    links = list_links(rig.control, rig.control.config.settings().tiers, time.time())
    assert [link.tier for link in links if link.cooldown] == ["strong"]


def test_a_refusal_moves_no_session_that_the_route_is_serving(rig):
    rig.configure(tiers=chain(B1))
    refused, served = rig.dsh.create(), rig.dsh.create()
    rig.turn(served)
    assert rig.turn(refused, Fail(400)) == [FLASH, "b1"]
    assert rig.turn(served) == [FLASH]


def test_a_broken_fallback_leaves_the_own_route_its_retries(rig):
    rig.configure(tiers=chain(B1))
    session = rig.dsh.create()
    rig.model.outages["b1"] = Fail(401)
    assert rig.turn(session, Fail(503), Fail(503), Fail(503), LOOK) == [FLASH, FLASH, "b1", *[FLASH] * 3]


def test_with_no_other_route_dsh_retries_as_ever_and_nothing_changes(rig):
    rig.control.home.config_file.unlink()
    session = rig.dsh.create()
    assert rig.turn(session, Fail(503), Fail(429)) == [FLASH] * 3
    assert rig.turn(session, NO_CREDIT) == rig.turn(session, NO_CREDIT) == rig.turn(session) == [FLASH]
    assert {request.effort for request in rig.model.requests} == {"high"}


def test_a_timeout_and_a_refused_connection_fall_back(sandbox, control):
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        sandbox.install()
        sandbox.add_backup_provider(f"http://127.0.0.1:{bound_but_deaf.getsockname()[1]}")
        backoff = {"initialDelayMs": 10, "maxDelayMs": 20}
        retries = {"mode": "normal", "maxRetries": 5, "backoff": backoff}
        sandbox.configure_plugin("llm-deepseek", {"streamIdleTimeoutMs": 1000, "retryPolicy": retries})
        control.config.set("tiers", chain(B1, DEEPSEEK_PRO))
        sandbox.model.outages[FLASH] = Hang()
        sandbox.model.script(Say("Answered."))
        with sdk_host(sandbox) as harness:
            assert harness.run("Hello").final_response == "Answered."

    assert [request.model for request in sandbox.model.requests][:3] == [FLASH, FLASH, PRO]
    labels = control.db.execute("SELECT model, label FROM cooldowns ORDER BY shared_until").fetchall()
    assert labels == [(FLASH, "TIMEOUT"), ("b1", "TRANSPORT")]


def test_one_failure_is_retried_and_changes_nothing(rig):
    rig.configure(tiers=chain(B1, escalation={"errors": 1}))
    session = rig.dsh.create()

    assert rig.turn(session, Fail(429), LOOK) == [FLASH] * 3
    assert {request.effort for request in rig.model.requests} == {"high"}
    assert rig.health.cooling(None, time.time()) == {}


def test_a_cooldown_is_shared_and_a_change_of_mode_ends_it(rig):
    rig.configure(tiers=chain(B1, escalation={"errors": 1}))
    first, second = rig.dsh.create(), rig.dsh.create()

    assert rig.turn(first, Fail(402)) == [FLASH, "b1"]
    assert rig.turn(second) == rig.turn(first) == ["b1"]
    assert "(failed: 402; retry in " in rig.command(first, "/tier status")
    rig.command(first, "/tier cheap")
    assert rig.turn(first) == [FLASH]


@pytest.mark.parametrize(("price", "last"), [(0.01, "b1"), (100, FLASH)])
def test_the_primary_returns_after_the_ttl_once_it_is_cheaper_or_with_the_next_turn(rig, price, last):
    prices = {"models": [{"provider": "backup", "input": price, "cache_read": price, "output": price}]}
    rig.configure(tiers=chain(B1, fallback_ttl=1), prices=prices)
    session = rig.dsh.create()

    def outlast_the_ttl(_request):
        eventually(lambda: rig.health.last_failures() and not rig.health.cooling(None, time.time()))
        return LOOK

    rig.model.follow([outlast_the_ttl], lambda request: request.model == "b1")
    assert rig.turn(session, Fail(402)) == [FLASH, "b1", last]
    eventually(lambda: RoutingStatus(rig.control.db).of(session).fallback_until is None)
    assert rig.turn(session) == [FLASH]


def test_a_rejected_key_skips_the_rest_of_its_provider(rig):
    rig.configure(tiers=chain(DEEPSEEK_PRO, B1))
    assert rig.turn(rig.dsh.create(), Fail(401)) == [FLASH, "b1"]


def test_each_route_is_tried_once_and_the_error_names_every_hop(rig):
    rig.configure(tiers=chain(B1, B1 | {"effort": "low"}, DEEPSEEK_PRO))
    session = rig.dsh.create()
    rig.model.outages.update({FLASH: Fail(402, "no funds"), "b1": Fail(402, "no plan"), PRO: Fail(402)})

    assert rig.turn(session) == [FLASH, "b1", PRO]
    error = str(eventually(lambda: find_session(rig.control, session).remark))
    assert f"deepseek-official/{FLASH}: 402 (no funds)" in error
    assert "backup/b1: 402" in error
    assert f"{PRO}: 402" in rig.events(session, "fallback")[-1]

    rig.model.outages.clear()
    assert rig.turn(session) == [FLASH], "a cooldown never leaves a session without a route"
    eventually(lambda: ("deepseek-official", FLASH, "") not in rig.health.cooling(None, time.time()))


@pytest.mark.parametrize(
    "failure",
    [Fail(400, "This model's maximum context length is 1000000 tokens"), Fail(400, "Content Exists Risk")],
)
def test_an_overflow_or_a_content_filter_does_not_switch(rig, failure):
    rig.configure(tiers=chain(B1))
    rig.model.outages[FLASH] = failure
    assert set(rig.turn(rig.dsh.create())) == {FLASH}


def test_an_unrouted_session_has_no_fallback_and_no_escalation(rig):
    rig.configure(tiers=chain(B1, mode="off", escalation={"errors": 1}))
    session = rig.dsh.create()
    assert rig.turn(session, Fail(402)) == rig.turn(session) == [FLASH]


def test_two_failed_turns_escalate_one_session(rig):
    session, other = rig.dsh.create(), rig.dsh.create()
    assert rig.turn(session, Fail(400)) == rig.turn(session, Fail(400)) == [FLASH]
    assert (rig.turn(session), rig.turn(other)) == ([PRO], [FLASH])
    assert rig.events(session, "escalation") == ["2 errors on cheap → strong for 3:00"]


def test_an_escalation_runs_out_even_while_the_session_is_idle(rig):
    rig.configure(tiers={"escalation": {"errors": 1, "ttl": 0.5}})
    session = rig.dsh.create()
    rig.turn(session, Fail(400))
    assert rig.events(session, "escalation")
    eventually(lambda: RoutingStatus(rig.control.db).of(session).tier == "cheap")
    assert rig.turn(session) == [FLASH]


def test_neither_a_pinned_session_nor_an_overflow_escalates(rig):
    rig.configure(tiers={"escalation": {"errors": 1}})
    pinned, overflowing = rig.dsh.create(), rig.dsh.create()
    rig.command(pinned, "/tier cheap")
    rig.turn(pinned, Fail(400))
    rig.model.outages[FLASH] = Fail(400, "This model's maximum context length is 1000000 tokens")
    rig.turn(overflowing)
    rig.model.outages.clear()

    assert rig.turn(pinned) == rig.turn(overflowing) == [FLASH]


def test_a_resting_own_model_is_shown_and_retried_whichever_it_is(sandbox, control):
    sandbox.install()
    sandbox.add_backup_provider()
    control.config.set("tiers", {"cheap": {"fallback": [B1]}})
    control.config.set("tiers.mode", "cheap", Scope(session="job"))
    sandbox.model.script(Fail(402), session="job")
    with sdk_host(sandbox, model=PRO) as harness:
        harness.run("Hello", session_id="job")
        links = list_links(control, control.config.settings().tiers, time.time())
        assert [(link.tier, link.place) for link in links if link.cooldown] == [("strong", 0), ("cheap", 0)]
        retry_routes(control, links)
        harness.run("Again", session_id="job")
    assert [request.model for request in sandbox.model.requests] == [PRO, "b1", PRO]
