"""The first run."""

import asyncio
import re

from dshsuite.client import HomeControl
from dshsuite.client.first_run import is_first_run
from dshsuite.demo.script import Fail
from dshsuite.features.routing.settings import TierSettings
from dshsuite_tui.app import SuiteApp
from tests.panel.support import type_keys
from tests.support import FLASH, PRO, Panel, sdk_host
from tests.usage.support import MILLION, LogWriter, used


async def test_it_leads_from_nothing_to_a_session_with_a_fallback(sandbox, control, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "scripted")
    sandbox.add_backup_provider()
    LogWriter(sandbox.home, "old").run(used(MILLION), PRO).run(used(10), "b1", "backup")
    async with SuiteApp(control, first_run=is_first_run(control)).run_test(size=(80, 24)) as pilot:
        panel = Panel(pilot, [])
        await panel.shows("Welcome", "▶ ○  Install", "1 session cost $", "would have saved")
        await type_keys(panel, ["enter", "tab", "enter"])
        await panel.shows("▶ ✓  Strong tier", "the session's own model at effort max", f"{PRO} $")
        await type_keys(panel, ["j", "enter"])
        await panel.until(
            lambda: all(re.search(rf"{model} +\$\S+ / \$", panel.text) for model in (FLASH, PRO))
        )
        await type_keys(panel, ["down", "down", "enter", "enter"])
        await panel.shows(f"Cheap tier        {PRO}", "▶ ○  Cheap fallback")
        await type_keys(panel, ["enter"])
        await panel.shows("backup/b1", "✕ no key")
        await type_keys(panel, ["enter", "enter"])
        await panel.shows("○  Cheap fallback    backup/b1 is unusable: no key.")
        monkeypatch.setenv("BACKUP_KEY", "scripted")
        await type_keys(panel, ["g", "j", "j", "enter"])
        await panel.shows("Models of backup", "from the environment")
        await type_keys(panel, ["escape"])
        await panel.shows("✓  Cheap fallback")
        await type_keys(panel, ["G", "enter"])
        await panel.shows("Sessions 1")

    sandbox.model.script(*[Fail(402, "No balance")], when="Hello")
    with sdk_host(sandbox) as dsh:
        await asyncio.to_thread(dsh.run, "Hello")
    assert [request.model for request in sandbox.model.requests if request.tools] == [PRO, "b1"]


async def test_the_strong_tier_goes_back_to_the_sessions_own_model_at_effort_max(control):
    control.config.set("tiers.strong", {"model": PRO, "effort": "low"})
    async with SuiteApp(control, first_run=True).run_test() as pilot:
        panel = Panel(pilot, [])
        await panel.shows("Welcome")
        await type_keys(panel, ["g", "j", "j", "j", "enter", "home", "enter", "enter"])
        await panel.shows("the session's own model at effort max")
    assert control.config.settings().tiers.strong == TierSettings().strong


async def test_it_opens_by_itself_only_once(sandbox, control):
    assert is_first_run(control)
    assert not is_first_run(HomeControl(sandbox.home, readonly=True))
    async with SuiteApp(control, first_run=True).run_test() as pilot:
        panel = Panel(pilot, [])
        await panel.shows("Welcome")
        await type_keys(panel, ["escape"])
        await panel.shows("No sessions yet.", "not installed")
        assert not is_first_run(control)
        await type_keys(panel, "W")
        await panel.shows("Welcome")
    assert not sandbox.home.patch_file.exists()


def test_a_home_that_is_set_up_has_no_first_run(sandbox, control):
    sandbox.install()
    assert not is_first_run(control)
    sandbox.home.patch_file.unlink()
    control.config.set("ui.theme", "light")
    assert not is_first_run(control)
