"""What budgets count, from written logs and a given clock."""

import asyncio
import os
from datetime import date, datetime, time
from unittest.mock import AsyncMock, Mock

import pytest

from dshsuite.config.engine_config import EngineConfig
from dshsuite.contracts.agent import Agent, Origin, Situation
from dshsuite.contracts.feature import Services
from dshsuite.contracts.models import Route
from dshsuite.contracts.step import StepAtGate
from dshsuite.features.budgets.feature import Budgets
from dshsuite.features.budgets.meter import SpendingMeter
from dshsuite.logs.follow import LogFile
from dshsuite.pricing.prices import Prices
from dshsuite.pricing.settings import PriceSettings
from dshsuite.settings import Settings
from dshsuite.store.served_calls import ServedCalls, ServedSum
from dshsuite.store.side_calls import SideCall, SideCalls
from tests.support import FLASH, eventually
from tests.usage.support import DEEPSEEK, SUNDAY, LogWriter, used

DAY = 86_400
MIDNIGHT = datetime.combine(date.fromtimestamp(SUNDAY), time()).timestamp()
BY_THE_TOKEN = PriceSettings(models=[{"provider": "deepseek-official", "input": 1_000_000, "output": 0}])


@pytest.fixture
def spent(control):
    meter = SpendingMeter(control.home, control.db, MIDNIGHT)

    def read(root, now=MIDNIGHT + 600):
        found = meter.read(root, Prices(BY_THE_TOKEN.overrides()), now)
        return found.session, found.day

    return read


def spend(writer, dollars, at):
    writer.at = at
    writer.run(used(dollars))
    os.utime(writer.path, (at, at))


def test_a_day_counts_from_midnight_and_a_session_from_its_start(control, spent):
    root = LogWriter(control.home, "root", at=MIDNIGHT - DAY)
    spend(root, 100, MIDNIGHT - 1)
    spend(root, 3, MIDNIGHT)
    spend(LogWriter(control.home, "other"), 20, MIDNIGHT + 60)

    assert spent("root") == (103, 23)
    assert spent("root", MIDNIGHT + DAY) == (103, 0)


def test_an_old_session_counts_its_old_subagents_and_reads_no_other_old_log(control, spent, monkeypatch):
    def session(name, dollars, days_ago, **header):
        at = MIDNIGHT - days_ago * DAY
        spend(LogWriter(control.home, name, at=at, **header), dollars, at)

    session("root", 1, 90)
    session("child", 20, 60, parentSession="root", origin="subagent")
    session("grandchild", 300, 30, parentSession="child", delegationDepth=2, cwd="/elsewhere")
    session("fork", 4_000, 20, parentSession="root", delegationDepth=0)
    session("stranger", 50_000, 10)
    read, read_whole = LogFile.read, []
    monkeypatch.setattr(LogFile, "read", lambda file, known: read_whole.append(file) or read(file, known))

    assert spent("root") == (321, 0)
    assert len(read_whole) == 3
    assert spent("fork") == (4_000, 0)


def test_a_deleted_or_damaged_log_takes_nothing_from_a_budget(control, spent):
    def served(session, dollars, at):
        route = DEEPSEEK, FLASH
        ServedCalls(control.db).add(ServedSum(session, "root", at, *route, 0, *route, 1, dollars, 0, 0, 0, 0))

    root = LogWriter(control.home, "root")
    spend(root, 1, MIDNIGHT)
    root.append(b"garbage!")
    served("root", 1, MIDNIGHT)
    served("root", 20, MIDNIGHT)
    served("deleted yesterday", 300, MIDNIGHT - DAY)

    assert spent("root") == (321, 21)


async def test_a_side_call_counts_once_before_and_after_its_row_is_written(control):
    meter, prices = SpendingMeter(control.home, control.db, MIDNIGHT), Prices(BY_THE_TOKEN.overrides())
    call = SideCall(MIDNIGHT, "root", "advice", DEEPSEEK, FLASH, 5, 0, 0, 0)

    meter.count(call)
    assert (await meter.measure("root", prices, MIDNIGHT)).session == 5
    SideCalls(control.db).book(call)
    assert (await meter.measure("root", prices, MIDNIGHT)).session == 5


async def test_a_daily_pause_ends_at_midnight_and_no_sooner(control):
    spend(LogWriter(control.home, "other"), 1_000_000, MIDNIGHT - 600)
    control.config.set("budgets", {"day": 0.01, "action": "pause"})
    now, journal = MIDNIGHT - 0.05, Mock()
    config = EngineConfig(Settings, control.home)
    budgets = Budgets(
        Services(control.home, control.db, config, journal, Mock(), AsyncMock(), Mock(), lambda: now)
    )
    agent = Agent("held", "held", Situation(Origin(Route(DEEPSEEK, FLASH), "default")))

    step = asyncio.create_task(budgets.hold_step(agent, StepAtGate()))
    await asyncio.to_thread(eventually, lambda: journal.record.called)
    await asyncio.sleep(0.15)
    assert not step.done()
    now = MIDNIGHT
    await asyncio.wait_for(step, 10)
