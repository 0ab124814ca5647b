"""The route that panels show, when a save and a request cross."""

import asyncio
from unittest.mock import AsyncMock

from dshsuite.contracts.agent import Agent, Origin, Situation
from dshsuite.contracts.hooks import AgentStarted, RouteRequest, SettingsChanged
from dshsuite.contracts.models import ModelInfo, Route
from dshsuite.engine.server import Engine
from dshsuite.features.routing.status import RoutingStatus
from tests.support import FLASH, write_settings


async def test_a_request_that_left_before_a_save_does_not_hide_it(sandbox):
    engine = Engine(sandbox.home, output=None)
    engine.wire.call = AsyncMock(side_effect=lambda asked: ModelInfo(asked.provider, asked.model))
    agent = Agent("s", "s", Situation(Origin(Route("deepseek-official", FLASH), "default")))
    await engine.bus.ask(AgentStarted(), agent)

    await engine.bus.ask(RouteRequest(turn=1, step=2), agent)  # It is recorded once this test yields.
    write_settings(sandbox.home, "tiers: {mode: strong}")
    await engine.bus.ask(SettingsChanged(), agent)
    await asyncio.sleep(0)
    await engine.services.db.commit(lambda: None)

    assert RoutingStatus(engine.services.db).tiers(["s"]) == {"s": "strong"}
