"""The palette reaches the actions of views that are not open."""

from dshsuite_tui.keymap import bindings_of
from dshsuite_tui.views import TABS
from tests.panel.support import type_keys
from tests.support import open_panel
from tests.usage.support import LogWriter, used


async def choose(panel, words):
    await type_keys(panel, f":{words}")
    await panel.until(lambda: panel.text.count(words) > 1)
    await type_keys(panel, ["enter"])


async def test_an_action_of_another_view_opens_that_view(sandbox):
    LogWriter(sandbox.home).run(used(10))
    async with open_panel(sandbox.home) as panel:
        await panel.select("s1")
        await type_keys(panel, ["enter"])
        await choose(panel, "add a fallback")
        await panel.shows("Which model takes over")
        assert panel.app.current_mode == "tiers"

        await type_keys(panel, ["escape"])
        await choose(panel, "approve the plan")
        await panel.tells("No graded run yet.")

        await choose(panel, "every request on the strong tier")
        await panel.until(sandbox.home.session_config("s1").exists)
        assert (panel.app.current_mode, len(panel.app.screen_stack)) == ("sessions", 1)


async def test_each_view_names_its_panes_that_have_keys(sandbox):
    async with open_panel(sandbox.home) as panel:
        for view in TABS:
            await panel.app.switch_mode(view.name)
            screen = panel.app.screen
            owners = (type(screen), *screen.PANES_WITH_KEYS)
            offered = {binding.id for owner in owners for binding in bindings_of(owner)}
            present = {binding.id for pane in screen.query("*") for binding in bindings_of(type(pane))}
            unoffered = {id for id in present - offered if not id.startswith("row.")}
            assert unoffered <= {"sort", "copy", "guard.leave"}, view.name
