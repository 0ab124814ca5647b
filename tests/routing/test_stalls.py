"""A provider that takes a request and then sends nothing, or only keep-alive lines."""

import time

import pytest

from dshsuite.demo.script import CutOff, Fail, Hang, KeepAlive, Say, call
from tests.routing.test_wire import LONG_PROMPT, compact
from tests.support import FLASH, PRO, eventually

STALL_SECONDS = 0.8
BACKUP = {"provider": "backup", "model": "b1"}


@pytest.fixture
def watched(rig):
    rig.configure(tiers={"cheap": BACKUP})
    rig.turn(rig.dsh.create())  # DSH loads a provider's library at its first use, which looks like a stall.
    rig.model.reset()
    strong, cheap = ({"model": model, "fallback": [BACKUP]} for model in (PRO, FLASH))
    rig.configure(tiers={"stall_timeout": STALL_SECONDS, "strong": strong, "cheap": cheap})
    return rig


def late(reply):
    return lambda _request: time.sleep(1.5 * STALL_SECONDS) or reply


@pytest.mark.parametrize("stall", [KeepAlive(), Hang(), CutOff(stalls=True)], ids=repr)
def test_a_stalled_step_is_finished_by_the_fallback(watched, stall):
    session = watched.dsh.create()
    assert watched.turn(session, stall) == [FLASH, "b1"]
    stalled, following = watched.model.requests
    assert following.user_text == stalled.user_text
    assert "I was about to" not in str(following.messages)
    assert "STALLED" in eventually(lambda: watched.events(session, "fallback"))[0]


def test_a_stall_on_strong_moves_on_to_a_fallback_that_only_cheap_has(watched):
    tiers = {"strong": {"model": FLASH, "effort": "max"}, "cheap": {"model": FLASH, "fallback": [BACKUP]}}
    watched.configure(tiers={"mode": "strong", "stall_timeout": STALL_SECONDS, **tiers})
    assert watched.turn(watched.dsh.create(), KeepAlive()) == [FLASH, "b1"]


def test_a_slow_stream_is_no_stall(watched):
    assert watched.turn(watched.dsh.create(), Say("Slowly.", thinking="Hm.", pause=STALL_SECONDS / 6)) == [
        FLASH
    ]


def test_a_request_with_nowhere_to_go_is_waited_for(rig):
    rig.configure(tiers={"stall_timeout": STALL_SECONDS, "strong": {"model": PRO, "fallback": [BACKUP]}})
    assert rig.turn(rig.dsh.create(), late(Say("At last."))) == [FLASH]


def test_a_stalled_route_is_waited_for_once_its_fallback_has_failed(watched):
    session = watched.dsh.create()
    watched.model.outages["b1"] = Fail(402)
    assert watched.turn(session, KeepAlive(), late(call("glob", pattern="*")))[:3] == [FLASH, "b1", FLASH]
    assert watched.results(session)


def test_a_cancel_is_no_stall(rig):
    rig.configure(tiers={"cheap": {"model": FLASH, "fallback": [BACKUP]}})
    session = rig.dsh.create()
    rig.model.script(KeepAlive())
    rig.dsh.prompt(session, "Work.")
    eventually(lambda: rig.model.requests)
    rig.dsh.cancel(session)
    rig.dsh.wait(session)
    assert rig.turn(session) == [FLASH]


def test_a_stalled_side_call_moves_on(watched):
    session = watched.dsh.create()
    watched.model.outages[PRO] = KeepAlive()
    assert watched.turn(session, call("tier_advisor", question="Which lock?")) == [FLASH, PRO, "b1", FLASH]


def test_a_stalled_compaction_moves_on(watched):
    session = watched.dsh.create()
    watched.turn(session, text=LONG_PROMPT)
    watched.model.outages[FLASH] = KeepAlive()
    assert [request.model for request in compact(watched.dsh, session)] == [FLASH, "b1"]
