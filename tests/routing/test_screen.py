"""The Tiers screen and the Route pane, beside the real DSH."""

import asyncio

from textual.widgets import Input

from dshsuite.demo.script import Fail, call
from tests.support import FLASH, PRO, open_panel


async def test_a_fallback_is_picked_used_shown_and_cleared(rig):
    session = rig.dsh.create()
    async with open_panel(rig.control.home) as panel:
        await panel.press("2")
        await panel.shows("Routes")
        await panel.press("j", "plus")
        await panel.shows(f"Which model takes over when {FLASH} fails?", "backup/b1")
        await panel.press("j", "enter")
        await panel.shows("Which reasoning effort for b1?")
        await panel.press("j", "enter")
        await panel.shows("b1 low")

        assert await asyncio.to_thread(rig.turn, session, Fail(402, "[/b] no funds")) == [FLASH, "b1"]
        await panel.shows("✕ 402, retry in ", "402 [/b] no funds", f"{FLASH} failed (402) → backup/b1")
        await panel.press("1")
        await panel.select(session)
        await panel.shows(f"✕ {FLASH}", "failed (402), retry in ", "● b1 low")
        await panel.press("2", "r")
        await panel.tells(f"The next request tries {FLASH} again.")
        assert await asyncio.to_thread(rig.turn, session) == [FLASH]

        await panel.press("less_than_sign")
        assert await asyncio.to_thread(rig.turn, session) == ["b1"]
        await panel.press("z", "j", "x")
        assert rig.control.config.settings().tiers.cheap.fallback == ()


async def test_subagents_and_the_default_mode_on_a_small_screen(rig):
    session = rig.dsh.create()
    await asyncio.to_thread(rig.turn, session, call("tier_worker", task="Weigh it up", tier="strong"))
    async with open_panel(rig.control.home, size=(80, 24)) as panel:
        await panel.press("2")
        await panel.shows("Routes")
        await panel.press("s")
        await panel.shows("Change the default from auto to strong?")
        await panel.press("enter")
        assert rig.control.config.settings().tiers.mode == "auto"
        await panel.press("s", "right", "enter")
        assert await asyncio.to_thread(rig.turn, session) == [PRO]

        await panel.press("right_square_bracket")
        await panel.until(
            lambda: any(
                "strong" in line and PRO in line and "worker" in line for line in panel.text.splitlines()
            )
        )
        await panel.press("left_square_bracket", "j", "e")
        await panel.shows("Who gets routine tasks?")
        await panel.press("end", "enter")
        await panel.shows("Which route?")
        await panel.press(*"backup b9", "enter")
        await panel.tells("backup has no model b9")
        await panel.press("e")
        await panel.shows("Who gets routine tasks?")
        await panel.press("end", "k", "enter")
        await panel.shows("Which reasoning effort for b1?")
        await panel.press("enter")
        await panel.shows("backup/b1", "inactive: subagent model selection is off")


async def test_a_read_only_panel_changes_nothing(control):
    async with open_panel(control.home, readonly=True) as panel:
        await panel.press("2")
        await panel.shows("the session's own model max", "Nothing has failed.", "Subagents appear here")
        screen = panel.app.screen
        await panel.press("s", "e", "enter", "plus", "x", "tab", "e", "enter")
        assert panel.app.screen is screen
    assert not control.home.config_file.exists()


async def test_t_reaches_the_guard_from_the_routes_and_escape_leads_back(control):
    async with open_panel(control.home, size=(80, 24)) as panel:
        await panel.press("2")
        await panel.shows("Routes")
        screen = panel.app.screen
        await panel.press("t")
        await panel.until(lambda: isinstance(screen.focused, Input))
        await panel.press("escape", "escape")
        await panel.until(lambda: screen.focused is screen.chains)


async def test_a_route_that_refused_another_session_is_shown_in_use_where_it_is(rig):
    rig.configure(tiers={"cheap": {"model": FLASH, "fallback": [{"provider": "backup", "model": "b1"}]}})
    refused, served = rig.dsh.create(), rig.dsh.create()
    await asyncio.to_thread(rig.turn, served)
    assert await asyncio.to_thread(rig.turn, refused, Fail(400)) == [FLASH, "b1"]
    async with open_panel(rig.control.home) as panel:
        await panel.select(refused)
        await panel.shows(f"✕ {FLASH}", "● b1")
        await panel.until(lambda: panel.text.count("a switch re-bills") == 1)
        await panel.select(served)
        await panel.shows(f"● {FLASH}", "○ b1")
