"""The Sessions view."""

import asyncio

from dshsuite.home.entry import installed_entry
from tests.support import open_panel
from tests.usage.support import LogWriter, used


async def test_new_sessions_appear_and_the_cursor_stays(web):
    first = web.create()
    async with open_panel(web.sandbox.home, size=(80, 24)) as panel:
        await panel.select(first)
        second = web.create()
        web.sandbox.model.titles[second] = "[b]Zebra[/] list[int] 分级"
        await asyncio.to_thread(web.run, second, "Hello")
        await panel.until(lambda: "Zebra" in getattr(panel.app.snapshot.by_id.get(second), "title", ""))
        assert panel.app.selected == first

        await panel.press("slash", *"zebra", "enter")
        await panel.shows("Sessions 1 of", "[b]Zebra[/]")
        assert panel.app.selected == second
        await panel.press("slash", *" !list", "enter")
        await panel.shows("No session matches")
        await panel.press("escape")
        await panel.until(lambda: len(panel.app.screen.table.rows) > 1)


async def test_a_long_list_leaves_out_ended_subagents_until_asked(sandbox):
    LogWriter(sandbox.home, "root").run(used(10), text="Tidy the shop")
    for number in range(12):
        child = LogWriter(sandbox.home, f"child-{number}", parentSession="root", origin="subagent")
        child.run(used(10), text=f"Errand {number}")
    async with open_panel(sandbox.home, size=(80, 24)) as panel:
        await panel.shows("Sessions 13 · space shows 12 ended subagents")
        assert "Errand" not in panel.text
        await panel.press("slash", *"errand 11", "enter")
        await panel.shows("└ Errand 11")
        await panel.press("escape")
        await panel.shows("space shows 11 ended subagents", "└ Errand 11")
        await panel.press("space")
        await panel.until(lambda: len(panel.app.screen.table.rows) == 13)


async def test_a_read_only_panel_changes_nothing(web):
    session = web.create()
    async with open_panel(web.sandbox.home, readonly=True) as panel:
        await panel.select(session)
        await panel.press("s")
        await panel.tells("This panel is read-only.")
    assert not web.sandbox.home.session_config(session).exists()


async def test_without_the_adapter_the_panel_offers_to_install_it(sandbox):
    async with open_panel(sandbox.home, size=(80, 24)) as panel:
        await panel.shows("not installed", "Press I", "No sessions yet")
        await panel.press("I", "enter")
        assert installed_entry(sandbox.home) is None
        await panel.press("I", "tab", "enter")
        await panel.until(lambda: installed_entry(sandbox.home) and "not installed" not in panel.text)
