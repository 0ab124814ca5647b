"""What holds on every view: the mouse, sorting, copying, and keys that say why they do nothing."""

import sqlite3
import time

import pytest
from textual.app import App

from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.home.paths import typed_path
from dshsuite.store.journal import Journal
from dshsuite_tui.widgets.table import Column, RowTable
from tests.panel.support import place_of, type_keys
from tests.support import open_panel
from tests.usage.support import LogWriter, used


async def click(panel, text, times=1):
    await panel.shows(text)
    await panel.pilot.pause()
    await panel.pilot.click(offset=place_of(panel, text), times=times)


async def test_the_mouse_sorts_opens_and_goes_back(sandbox):
    for id, tokens in (("a", 9_000_000), ("b", 1_000_000), ("c", 5_000_000)):
        LogWriter(sandbox.home, id, at=time.time() + ord(id) - 200).run(used(tokens), text=f"Task {id}")
    sandbox.install()
    async with open_panel(sandbox.home) as panel:
        table = panel.app.screen.table
        await click(panel, "cost")
        await panel.until(lambda: [row.id for row in table.rows] == ["a", "c", "b"])
        await type_keys(panel, "gy")
        assert panel.app.clipboard == "a"

        await click(panel, "Task b", times=2)
        await panel.shows("Sessions › Task b")
        await click(panel, "1 Sessions")
        await click(panel, "? help")
        await panel.shows("This pane")
        await panel.pilot.click(offset=(0, 20))
        await click(panel, "5 Usage")
        await click(panel, "project")
        await panel.shows("/proj/shop")


async def test_a_read_only_panel_says_so_on_every_view(sandbox):
    async with open_panel(sandbox.home, readonly=True) as panel:
        for view, key in (("1", "I"), ("2", "plus"), ("2", "enter"), ("3", "t"), ("6", "i"), ("7", "e")):
            panel.notifications.clear()
            await panel.press("wait:30", view, key)
            await panel.tells("This panel is read-only.")
            assert not panel.app.screen.is_modal


async def test_the_palette_reaches_the_actions_of_other_panes(sandbox):
    async with open_panel(sandbox.home) as panel:
        await type_keys(panel, [*"2]:add a fall", "enter"])
        await panel.shows("Which model takes over")


async def test_a_database_that_fails_under_a_key_gives_a_notice(sandbox, monkeypatch):
    def fail(*_arguments):
        raise sqlite3.OperationalError("disk I/O error")

    for id in "ab":
        LogWriter(sandbox.home, id).run(used(10))
    async with open_panel(sandbox.home) as panel:
        await type_keys(panel, "2")
        await panel.shows("standing by")
        await type_keys(panel, "1")
        await panel.shows("Decisions appear here.")
        monkeypatch.setattr(Journal, "of_session", fail)
        monkeypatch.setattr(StoredCatalog, "models", fail)
        for keys in ("j", "s", "2", "+"):
            panel.notifications.clear()
            await type_keys(panel, keys)
            await panel.tells("disk I/O error")
        await type_keys(panel, "7")
        await panel.shows("tiers.mode")


async def test_a_dialog_that_is_answered_twice_closes_once(sandbox):
    async with open_panel(sandbox.home) as panel:
        await type_keys(panel, "I")
        await panel.shows("Cancel")
        cancel = panel.app.screen.query_one("#cancel")
        for _click in range(2):
            panel.app.screen.post_message(cancel.Pressed(cancel))
        await panel.until(lambda: not panel.app.screen.is_modal)
        await type_keys(panel, "7")
        await panel.shows("tiers.mode")


async def test_a_list_of_the_latest_stays_on_top_until_the_cursor_is_moved():
    table = RowTable([Column("", str, 5)], str)
    async with App().run_test() as pilot:
        await pilot.app.mount(table)
        for rows in ("a", "ba"):
            table.show(rows, stay_on_top=True)
        assert table.current == "b"
        table.action_move(1)
        table.show("cba", stay_on_top=True)
        assert table.current == "a"


async def test_a_bad_editor_command_gives_a_notice(sandbox, monkeypatch):
    monkeypatch.setenv("VISUAL", '"my editor')
    async with open_panel(sandbox.home) as panel:
        await type_keys(panel, "7e")
        await panel.tells("has an open quote")


@pytest.mark.posix("Windows takes any name for a user.")
def test_a_tilde_that_names_no_user_is_part_of_the_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert typed_path("~no-such-user/plugin") == tmp_path.resolve() / "~no-such-user" / "plugin"
