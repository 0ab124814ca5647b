"""Keys that arrive in one burst."""

from textual.events import Paste
from textual.widgets import Input

from tests.panel.support import type_keys
from tests.support import open_panel
from tests.usage.support import LogWriter, used


def saved_for(home):
    return [path.stem for path in home.session_configs.iterdir()]


async def test_text_after_the_filter_key_goes_to_the_filter(sandbox):
    for id, text in (("s1", "Audit the price lookups"), ("s2", "Fix the cart"), ("s3", "Add a docs page")):
        LogWriter(sandbox.home, id).event("session/title", title=text).run(used(10), text=text)
    async with open_panel(sandbox.home) as panel:
        await type_keys(panel, [*"/price", Paste(" look")])
        assert panel.app.screen.filter_bar.value == "price look"
        assert saved_for(sandbox.home) == []

        await panel.press("escape")
        await type_keys(panel, [*"/cart", "enter", "s"])
        assert saved_for(sandbox.home) == ["s2"]


async def test_text_after_a_key_that_opens_something_goes_there(sandbox):
    async with open_panel(sandbox.home) as panel:
        for keys in ("2t", "5P", "6i", "1:"):
            await type_keys(panel, f"{keys}sac do")
            assert panel.app.screen.focused.value == "sac do", keys
            assert isinstance(panel.app.screen.focused, Input)
            await panel.press("escape")
    assert not sandbox.home.config_file.exists()


async def test_text_after_a_refused_key_is_dropped(sandbox):
    LogWriter(sandbox.home).run(used(10))
    async with open_panel(sandbox.home) as panel:
        await panel.select("s1")
        await type_keys(panel, "Aplease go on")
        await panel.tells("not waiting")
        assert saved_for(sandbox.home) == []

        await panel.press("wait:50", "s")
        await panel.until(lambda: saved_for(sandbox.home) == ["s1"])
