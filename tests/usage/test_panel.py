"""Cost in the panel."""

import asyncio
import shutil
import subprocess
import sys
import threading
import time
from datetime import date

import pytest

from dshsuite.client import HomeControl
from dshsuite.features.savings.ledger import Ledger, LedgerEntry
from dshsuite.features.savings.techniques import KIND_OF
from dshsuite.i18n import phrase
from dshsuite.logs import index
from dshsuite.logs.locks import locked_inodes
from dshsuite.store.journal import Journal
from dshsuite.store.live import LiveSessions
from dshsuite_tui.app import SuiteApp
from dshsuite_tui.feed import Feed
from dshsuite_tui.views import TABS
from tests.support import eventually, open_panel
from tests.usage.support import MILLION, LogWriter, used

PRICES = "prices: {models: [{provider: lab, input: 1, output: 0}]}\n"


@pytest.fixture
def home(sandbox):
    sandbox.install()
    sandbox.home.prepare()
    sandbox.home.config_file.write_text(PRICES)
    return sandbox.home


def spend(home, id, dollars, days_ago=0, **header):
    writer = LogWriter(home, id, at=time.time() - days_ago * 86_400, **header)
    return writer.begin(f"[b]{id}[/]").call(used(dollars * MILLION), "qwen", "lab")


@pytest.mark.posix("Windows does not delete a cache that is in use.")
async def test_seven_tabs_and_todays_cost_fit_80_columns_and_outlive_the_cache(home):
    writer = spend(home, "busy", 12)
    spend(home, "earlier", 5, days_ago=3).end()
    async with open_panel(home, size=(80, 24)) as panel:
        await panel.shows("$12.00", "$5.00")
        top = panel.text.splitlines()[0]
        assert all(part in top for part in (*(view.title for view in TABS), "$12.00"))
        shutil.rmtree(home.cache)
        writer.call(used(MILLION), "qwen", "lab")
        await panel.until(lambda: panel.text.count("$13.00") == 2)
        home.config_file.write_text(PRICES.replace("input: 1", "input: 2"))
        await panel.shows("$26.00", "$10.00")
    await panel.until((home.cache / index.INDEX_FILE).exists)


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
async def test_the_usage_view_groups_limits_and_filters(home, size):
    spend(home, "root", 2).end()
    spend(home, "child", 1, parentSession="root", origin="subagent").end()
    spend(home, "ancient", 40, days_ago=90, cwd="/proj/[red]attic").end()
    LogWriter(home, "newer", version=7)
    async with open_panel(home, size=size) as panel:
        await panel.press("5")
        await panel.shows("Last 30 days", "cost $3.00", str(date.today()), "peak", "log format 7")
        await panel.press("p", "]")
        await panel.shows("All time", "cost $43.00", "qwen  lab")
        await panel.press("]")
        await panel.shows("[red]attic", "shop")
        await panel.press("]", "/", *"root")
        await panel.shows("[b]root[/]  $3.00 with subagents")
        await panel.until(lambda: "ancient" not in panel.text)
        await panel.press("escape", "P", *"20200101", "enter")
        await panel.shows("2020-01-01", "No model calls in this period")


async def test_an_empty_usage_view_says_what_to_do_and_then_follows_the_logs(home):
    async with open_panel(home) as panel:
        await panel.press("5")
        await panel.shows("No model calls yet")
        spend(home, "first", 2)
        await panel.shows("cost $2.00")


def test_a_first_index_shows_progress_and_stops_with_the_panel(home, monkeypatch):
    monkeypatch.setattr(index, "PROGRESS_SECONDS", -1)
    for number in range(5):
        spend(home, f"s{number}", 1)
    seen = []

    def publish(snapshot):
        seen.append((snapshot.indexing, len(snapshot.sessions)))
        if len(seen) == 2:
            feed.stop()

    feed = Feed(HomeControl(home), publish)
    feed.run()
    assert seen == [((1, 5), 1), ((2, 5), 2)]
    assert len(HomeControl(home).index.logs) == 3


def test_the_first_snapshot_comes_from_the_cache_without_pydantic(home, control):
    spend(home, "known", 1)
    control.index.sweep()
    code = """if True:
        import sys
        from dshsuite.client import HomeControl
        from dshsuite.home import Home
        from dshsuite_tui.feed import Feed
        first = Feed(HomeControl(Home.locate()), print).recall()
        sys.exit(f"{list(first.by_id)} {'pydantic' in sys.modules}")
    """
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
        == "['known'] False\n"
    )


def test_a_database_that_cannot_be_read_gives_a_notice_until_it_can(home, control):
    seen = []
    feed = Feed(HomeControl(home), seen.append)
    (watching := threading.Thread(target=feed.run)).start()
    try:
        eventually(lambda: seen and seen[-1].indexing is None)
        control.db.execute("ALTER TABLE needs RENAME TO elsewhere")
        eventually(lambda: any("cannot be read" in finding.text for finding in seen[-1].findings))
        control.db.execute("ALTER TABLE elsewhere RENAME TO needs")
        spend(home, "later", 1)
        eventually(lambda: "later" in seen[-1].by_id)
        assert not any("cannot be read" in finding.text for finding in seen[-1].findings)
    finally:
        feed.stop()
        watching.join()


async def test_a_panel_that_cannot_write_as_it_starts_still_watches(home):
    home.prepare()
    home.panels.write_text("in the way of the folder")
    spend(home, "unindexed", 1)
    async with open_panel(home) as panel:
        await panel.shows("today $1.00")


def test_the_feed_outlasts_a_refusal(home, control):
    Journal(control.db), LiveSessions(control.db)
    control.db.execute("UPDATE versions SET version = version + 1")
    seen = []
    feed = Feed(HomeControl(home), seen.append)
    (watching := threading.Thread(target=feed.run)).start()
    try:
        eventually(lambda: seen and "newer dshsuite" in seen[-1].findings[0].text)
        control.db.execute("UPDATE versions SET version = version - 1")
        eventually(lambda: seen[-1].priced)
    finally:
        feed.stop()
        watching.join()


@pytest.mark.skipif(locked_inodes() is None, reason="the system does not list locks")
def test_a_session_that_ends_between_two_glances_never_shows_as_crashed(home, control):
    import fcntl

    writer, states = spend(home, "brief", 1), []
    feed = Feed(HomeControl(home), lambda snapshot: states.extend(row.state for row in snapshot.sessions))
    lock = (writer.folder / "session.lock").open("w")
    fcntl.flock(lock, fcntl.LOCK_EX)
    (watching := threading.Thread(target=feed.run)).start()
    try:
        eventually(lambda: len(states) > 1)
        writer.end()
        lock.close()
        Journal(control.db).record("brief", "route", phrase("done"))
        eventually(lambda: states[-1] == "ended")
        assert "crashed" not in states
    finally:
        feed.stop()
        watching.join()


def test_the_first_view_is_imported_without_the_settings_libraries():
    code = (
        "import sys, dshsuite_tui.views.sessions.screen; print({'pydantic', 'ruamel'} & sys.modules.keys())"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


async def test_a_row_shows_what_was_saved_and_the_latest_calls(home, control):
    spend(home, "thrifty", 1)
    ledger = Ledger(control.db)
    ledger.advance("thrifty", 1, time.time(), result_tokens=1_000)
    saving = {"technique": next(iter(KIND_OF)), "before": 220_020, "after": 20}
    ledger.book(LedgerEntry(at=time.time(), session="thrifty", provider="lab", model="qwen", **saving))
    async with open_panel(home, size=(130, 40)) as panel:
        await panel.shows("trimming", "$1.00", "-18%", "▁▁▁▁▁▂")


async def test_the_cursor_starts_on_the_first_row_however_old_the_cache(home, control):
    LogWriter(home, "cached").run(used(1))
    control.index.sweep()
    spend(home, "since", 1)
    async with open_panel(home) as panel:
        await panel.until(lambda: panel.app.selected == "since")


async def test_the_panel_can_close_while_it_adds_the_panes(home):
    spend(home, "brief", 1)
    app = SuiteApp(HomeControl(home))
    async with app.run_test():
        while not app.snapshot.priced:  # noqa: ASYNC110 - It has to close in the very next turn of the loop.
            await asyncio.sleep(0)
    assert app.return_code in (0, None)
