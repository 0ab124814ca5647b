"""The Settings view."""

import asyncio

from dshsuite.config.fields import settings_of
from dshsuite.settings import Settings
from tests.support import PRO, open_panel


def test_every_setting_has_help():
    assert [setting.key for setting in settings_of(Settings) if not setting.help] == []


async def change(panel, key):
    panel.app.screen.table.point_at(key)
    await panel.press("enter")


async def test_a_value_is_checked_as_it_is_typed_and_governs_the_session(default_web):
    web = default_web
    session = web.create()
    async with open_panel(web.sandbox.home, size=(80, 24)) as panel:
        await panel.select(session)
        await panel.press("7", "]", "]")
        await change(panel, "tiers.cheap.model")
        await panel.press(*"a b", "enter")
        await panel.shows("✕ tiers.cheap.model")
        await panel.press("ctrl+u", *PRO, "enter")
        await panel.tells(f"tiers.cheap.model is now {PRO}")
    await asyncio.to_thread(web.run, session, "Hello")
    assert [request.model for request in web.sandbox.model.of(session)] == [PRO]
    assert not web.sandbox.home.config_file.exists()


async def test_an_outside_edit_shows_up_and_is_never_overwritten(sandbox):
    file = sandbox.home.config_file
    async with open_panel(sandbox.home) as panel:
        await panel.press("7")
        await change(panel, "tiers.mode")
        await panel.press("down", "enter")
        assert file.read_text() == "tiers:\n  mode: strong\n"

        file.write_text("tiers:\n  mode: delegated\n")
        await panel.until(lambda: panel.app.screen.table.current.value == "delegated")
        await panel.press("z")
        await panel.tells("changed elsewhere")

        await change(panel, "tiers.mode")
        file.write_text("tiers:\n  mode: off\n")
        await panel.press("up", "enter")
        await panel.shows("✕ tiers.mode has been changed elsewhere")
    assert file.read_text() == "tiers:\n  mode: off\n"
