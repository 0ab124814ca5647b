"""What a change of route re-bills, and when it is therefore not made."""

import asyncio

import pytest

from dshsuite.demo.script import Say, bash, call
from tests.support import FLASH, PRO, eventually, open_panel

LONG = "Port the parser. " + "Here is one more line of its grammar.\n" * 5_000
MISSING = [call("read", file_path=f"missing-{n}") for n in range(6)]
NO_MATCH = [bash(f"echo text | grep absent{n}") for n in range(3)]
DENIED = bash("rm -rf no-such-folder$UNSET")


def routes(rig, session):
    return {(request.model, request.effort) for request in rig.model.of(session)}


@pytest.mark.parametrize("text", ["Look around.", LONG], ids=["short", "long"])
@pytest.mark.parametrize("lines", [NO_MATCH, [DENIED]], ids=["no match", "denied"])
def test_an_empty_search_and_a_denial_change_nothing(rig, text, lines):
    session = rig.dsh.create()
    rig.turn(session, *lines, call("glob", pattern="*"), text=text)
    assert routes(rig, session) == {(FLASH, "high")}
    assert not rig.events(session, "advice")


@pytest.mark.parametrize("text", ["Port the parser.", LONG], ids=["short", "long"])
def test_a_stuck_model_gets_one_advisor_call_on_a_brief(rig, text):
    session = rig.dsh.create()
    rig.model.follow([Say("List the folder first.")], lambda request: request.model == PRO)

    def once_advised(_request):
        eventually(lambda: rig.events(session, "advice"))
        return MISSING[3]

    rig.turn(session, *MISSING[:3], once_advised, *MISSING[4:], call("glob", pattern="*"), text=text)

    (brief,) = (request.user_text for request in rig.model.requests if request.model == PRO)
    assert ("Port the parser." in brief, "missing-2" in brief, len(brief) < 16_000) == (True, True, True)
    assert rig.model.of(session)[-1].user_text.count("List the folder first.") == 1
    assert routes(rig, session) == {(FLASH, "high")}


def test_a_models_wish_does_not_rebill_a_long_context(rig):
    session = rig.dsh.create()
    wishes = [
        call("tier_route", tier="strong"),
        call("tier_escalate_effort"),
        call("tier_configure", tier="cheap", reasoningEffort="max"),
    ]
    rig.turn(session, *wishes, text=LONG)
    assert ["tier_advisor" in result for result in rig.results(session)] == [True] * 3
    assert routes(rig, session) == {(FLASH, "high")}


async def test_pane_key_and_commands_say_what_a_switch_rebills(rig, cli):
    session = rig.dsh.create()
    await asyncio.to_thread(rig.turn, session, text=LONG)
    async with open_panel(rig.control.home) as panel:
        await panel.select(session)
        await panel.shows("re-bills ~")
        await panel.press("2", "s")
        await panel.shows("The switch re-bills ~")
        assert panel.text.count("The switch re-bills ~") == 1
        await panel.press("escape", "1", "s")
        await panel.tells("The switch re-bills ~")
    assert "The switch re-bills ~" in cli("tier", "strong", "--session", session).out
    assert "The switch" not in rig.command(session, "/tier auto")
    price = rig.command(session, "/tier strong").split("The switch ")[1]

    await asyncio.to_thread(rig.turn, session)
    quoted = float(price.split("~")[1].split("k")[0]) * 1_000
    assert rig.model.bill[-1].input == pytest.approx(quoted, rel=0.03)
    eventually(lambda: "re-bills ~" in rig.events(session, "route")[-1])
