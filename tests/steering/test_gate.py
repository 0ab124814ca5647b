"""Only a session with a budget pays for the gate."""

from unittest.mock import AsyncMock

from dshsuite.contracts.agent import Agent, Origin, Situation
from dshsuite.contracts.models import Route
from dshsuite.contracts.step import GateStep, Step
from dshsuite.engine.server import Engine
from dshsuite.features.budgets.feature import Budgets


async def test_a_step_with_no_budget_makes_no_host_call(sandbox):
    services = Engine(sandbox.home, output=None).services
    budgets = Budgets(services)
    budgets.host = AsyncMock()
    agent = Agent("s", "s", Situation(Origin(Route("p", "m"), "default")))

    await budgets.mark_step(agent, Step())
    budgets.host.call.assert_not_called()

    await services.config.save("budgets.day", 1)
    await budgets.mark_step(agent, Step())
    budgets.host.call.assert_awaited_once_with(GateStep(), agent)
