"""Tasks that wait for their time, and work that goes on unattended."""

import io
import json
import sys
import time
from contextlib import redirect_stdout
from datetime import datetime

import pytest

from dshsuite.background.dispatcher import Dispatcher, due_tasks
from dshsuite.client import HomeControl
from dshsuite.client.background import stop_background
from dshsuite.contracts.models import Route, Usage
from dshsuite.contracts.tasks import NewTask
from dshsuite.errors import UsageError
from dshsuite.features.queue import api
from dshsuite.features.queue.api import BackgroundSessions, Queued, QueuedTasks, parse_start, write_start
from dshsuite.features.queue.peak import saving_of
from dshsuite.home.entry import our_entry
from dshsuite.home.patch import PatchFile
from dshsuite.pricing.deepseek import BEIJING
from dshsuite.pricing.prices import Overrides, Prices
from tests.alerts.support import hook_server
from tests.support import FLASH, eventually, open_panel, sdk_host

NOW = datetime(2027, 1, 6, 15, 0, 30)
PEAK, OFF_PEAK = (datetime(2027, 1, 6, hour, tzinfo=BEIJING).timestamp() for hour in (10, 12))
needs_bash = pytest.mark.posix("the scripts are for a POSIX shell")

ENGINE_WITH_CLOCK = """#!{python}
import pathlib, runpy, sys
from dshsuite.contracts.feature import Services
Services.__init__.__defaults__ = (lambda: float(pathlib.Path({clock!r}).read_text()),)
sys.argv[1:] = sys.argv[-1:]
runpy.run_module("dshsuite.engine", run_name="__main__")
"""


def test_times_are_read_as_people_write_them():
    expected = {
        "23:30": "01-06 23:30:00",
        "9:05": "01-07 09:05:00",
        "15:00": "01-06 15:00:00",
        " 9PM\r\n": "01-06 21:00:00",
        "12:30 am": "01-07 00:30:00",
        "tomorrow 16:00": "01-07 16:00:00",
        "+1h30m": "01-06 16:30:30",
        "in 2 days": "01-08 15:00:30",
        "2027-01-31T08:00": "01-31 08:00:00",
        "2027/1/31 8:00": "01-31 08:00:00",
        "2027-01-31 9pm": "01-31 21:00:00",
        "今天 ２３：３０": "01-06 23:30:00",
        "now": "01-06 15:00:30",
    }
    for text, moment in expected.items():
        at = parse_start(text, NOW.timestamp())
        assert f"{datetime.fromtimestamp(at):%m-%d %H:%M:%S}" == moment, text
        assert parse_start(write_start(at), NOW.timestamp()) == at
    assert parse_start("Off-Peak", 0) is None
    assert parse_start("2027-01-06T04:00Z", PEAK) == OFF_PEAK
    for text in (
        "",
        "9",
        "25:00",
        "13pm",
        "soon",
        "2 months",
        "2026-01-01",
        "today 9:00",
        "2027-2-30 8:00",
        "+400d",
        "9" * 30 + "d",
    ):
        with pytest.raises(UsageError):
            parse_start(text, NOW.timestamp())


@pytest.mark.posix("the time zone is set with tzset")
def test_a_time_keeps_its_meaning_when_the_clocks_change():
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
            time.tzset()
            first = datetime(2027, 11, 7, 1, 30).timestamp()
            again = first + 3_600
            assert [parse_start("1:45", now) - now for now in (first, again)] == [900, 900]
            assert parse_start("8:00", first) - first == 7.5 * 3_600
            assert parse_start(write_start(again), first) == again
            spring = datetime(2027, 3, 14, 1, 0).timestamp()
            assert parse_start("2:30", spring) - spring == 1.5 * 3_600
    finally:
        time.tzset()


def test_a_task_is_due_after_its_time_however_late_and_is_claimed_as_it_was_read(control):
    tasks = QueuedTasks(control.db)
    for name, at in (("cheap", None), ("late", PEAK + 1), ("missed", PEAK - 86_400)):
        tasks.add(Queued(name, NewTask(name, "."), at, PEAK - 60))
    assert [entry.id for entry in due_tasks(tasks.all(), PEAK, is_peak=True)] == ["missed"]
    missed, cheap, late = due_tasks(tasks.all(), OFF_PEAK, is_peak=False)
    assert tasks.cancel("late")
    assert tasks.change("cheap", NewTask("edited", "."), None)
    assert [tasks.claim(entry) for entry in (missed, cheap, late)] == [True, False, False]
    assert not tasks.cancel("missed")


def test_resuming_is_bounded_and_a_task_that_cannot_start_is_kept(no_dsh, control, cli):
    sessions = BackgroundSessions(control.db)
    sessions.hold("crasher", host=1, subagents=0)
    for _crash in range(3):
        sessions.begin_resume("crasher")
    QueuedTasks(control.db).add(Queued("session-lost", NewTask("Work.", str(no_dsh.folder / "gone")), 1, 1))
    with hook_server() as hooks:
        control.config.set("alerts.send", [f"json://{hooks.place}/hook"])
        Dispatcher(control).run()
        assert eventually(lambda: hooks.got) == [("/hook", "Work.", "failed")]
    assert not (control.home.background / "console.log").exists()
    assert "is not a folder" in cli("wait", "lost").err
    assert [task["state"] for task in cli("queue", "--json").json["tasks"]] == ["failed"]
    assert cli("queue", "cancel", "lost").status == 0


def test_waiting_can_also_lose_money():
    prices, flash, usage = Prices(Overrides()), Route("deepseek-official", FLASH), Usage(input=1_000_000)
    assert saving_of(prices, flash, usage, OFF_PEAK, 3_600, was_held=False) == pytest.approx(0.15)
    assert saving_of(prices, flash, usage, PEAK, 7_200, was_held=False) == pytest.approx(-0.15)
    assert saving_of(prices, flash, usage, OFF_PEAK, 3_600, was_held=True) == pytest.approx(0.006 - 0.15)


@needs_bash
async def test_a_session_holds_at_peak_and_shows_what_that_saved(sandbox, control, cli):
    clock, engine, model = sandbox.folder / "clock", sandbox.folder / "engine", sandbox.model
    clock.write_text(str(PEAK))
    engine.write_text(ENGINE_WITH_CLOCK.format(python=sys.executable, clock=str(clock)))
    engine.chmod(0o700)
    entry = our_entry(sandbox.home)
    PatchFile(sandbox.home).put(entry | {"config": entry["config"] | {"python": str(engine)}})
    with sdk_host(sandbox) as harness:
        harness.run("At peak.", session_id="held")
        async with open_panel(sandbox.home) as panel:
            await panel.select("held")
            await panel.press("h")
            cli("send", "held", "Later.")
            await panel.shows("held until")
            with redirect_stdout(io.StringIO()) as printed:  # The panel has taken over stdout.
                cli("sessions", "--json")
            assert json.loads(printed.getvalue())[0]["held_until"] == OFF_PEAK
            assert len(model.requests) == 1

            clock.with_suffix(".new").write_text(str(OFF_PEAK))
            clock.with_suffix(".new").replace(clock)
            cli("config", "set", "queue.limit", 2)  # Any saved setting makes it look at the clock.
            await panel.until(lambda: api.total_saving(control))
            await panel.shows("waiting saved about")
    assert model.requests[-1].user_text.count("Later.") == 1
    bill = model.bill[-1]
    earlier = (bill.input + bill.cache_read) * 0.006 + bill.output * 1.2
    real = bill.input * 0.15 + bill.cache_read * 0.003 + bill.output * 0.6
    assert api.total_saving(control) == {"USD": pytest.approx((earlier - real) / 1e6)}


async def test_the_panel_queues_edits_and_cancels_and_the_rest_starts_without_it(web, cli, monkeypatch):
    control, model = HomeControl(web.sandbox.home), web.sandbox.model
    monkeypatch.chdir(web.sandbox.workspace())
    try:
        kept = cli("new", "Keep [b]this", "--at", "+2h", "--json").json["id"]
        assert "has not started" in cli("send", kept, "Hello").err
        stop_background(control)  # As a restart of the computer would.
        async with open_panel(control.home, size=(80, 24)) as panel:
            await panel.shows("Q: 1 queued")
            await panel.press("Q", "n", "x")
            panel.app.screen.query_one("#start").value = "+1h"
            await panel.press("enter")
            await panel.shows("Queue 2", "Keep [b]this")
            await panel.press("g", "x", "right", "enter")
            await panel.shows("Queue 1")
            await panel.press("enter", "!", "enter")
            await panel.shows("Keep [b]this!")
            assert not model.requests
            await panel.press("r")
            await panel.shows("Nothing is queued.")
        assert cli("wait", kept).status == 0
        assert ["Keep [b]this!" in request.user_text for request in model.requests] == [True]
    finally:
        stop_background(control)
