"""One feature's fault, refusal or delay never costs another its answer."""

import asyncio
import selectors
from types import SimpleNamespace

import pytest

from dshsuite.contracts.agent import Agent, Origin, Situation
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature
from dshsuite.contracts.hooks import Denial, ToolCall
from dshsuite.contracts.models import Route
from dshsuite.contracts.questions import Consult, WhyPlanning
from dshsuite.contracts.step import Step, StepPlan
from dshsuite.engine.bus import FeatureBus
from dshsuite.errors import Refusal
from dshsuite.store.database import Database
from dshsuite.store.journal import Journal

AGENT = Agent("s", "s", Situation(Origin(Route("p", "m"), "default")))


class HurriedLoop(asyncio.SelectorEventLoop):
    """Its clock jumps ahead whenever it would wait."""

    def __init__(self):
        self.now, selector = 1.0, selectors.SelectSelector()
        selector.select = self._skip
        super().__init__(selector)

    def time(self):
        return self.now

    def _skip(self, seconds):
        self.now += seconds
        return []


class Troubled(Feature):
    @on(Step, ToolCall, WhyPlanning, Consult)
    async def act(self, _agent, hook):
        await self.trouble()
        return StepPlan(tools=("troubled",)) if isinstance(hook, Step) else None


class Sound(Feature):
    """Needs a second of its own before and after it asks the others."""

    @on(Step)
    async def plan(self, agent, _step):
        await asyncio.sleep(1)
        await self.bus.ask(WhyPlanning(), agent)
        await asyncio.sleep(1)
        return StepPlan(tools=("sound",))

    @on(ToolCall)
    async def deny(self, _agent, _call):
        return Denial("No.")


class Stuck(Feature):
    @on(Step)
    async def plan(self, agent, _step):
        await self.bus.ask(WhyPlanning(), agent)
        await asyncio.sleep(60)


def ask(hook, trouble, kinds=(Sound, Troubled, Sound)):
    """Returns the answer, the handlers that were blamed, and the seconds that it took."""
    journal = Journal(Database(None))
    bus = FeatureBus(journal, lambda _error: None)
    bus.agents[AGENT.id] = AGENT
    for kind in kinds:
        feature = kind(SimpleNamespace(journal=journal, host=None, bus=bus))
        feature.trouble = trouble
        bus.add(feature)
    with asyncio.Runner(loop_factory=HurriedLoop) as runner:
        answer, seconds = runner.run(bus.ask(hook, AGENT)), runner.get_loop().now - 1
    return answer, {str(entry.text).split()[0] for entry in journal.of_kind("fault")}, seconds


async def refuse():
    raise Refusal("Not now.")


async def break_down():
    raise KeyError("bug")


async def await_cancelled():
    future = asyncio.Future()
    future.cancel()
    await future


async def hang():
    await asyncio.sleep(2_000)


@pytest.mark.parametrize("trouble", [refuse, break_down, await_cancelled, hang])
def test_the_other_plans_stand_and_only_the_troubled_feature_is_blamed(trouble):
    plan, blamed, _seconds = ask(Step(), trouble)
    assert (plan.tools, blamed) == (("sound", "sound"), {"Troubled.act"})


@pytest.mark.parametrize("trouble", [refuse, break_down, await_cancelled])
def test_a_denial_outlasts_the_trouble_of_an_earlier_feature(trouble):
    assert ask(ToolCall("bash", {}), trouble, (Troubled, Sound))[:2] == (Denial("No."), {"Troubled.act"})


def test_each_handler_has_three_seconds_of_its_own():
    plan, blamed, _seconds = ask(Step(), lambda: asyncio.sleep(2.95))
    assert (plan.tools, blamed) == (("sound", "troubled", "sound"), set())
    assert ask(Step(), hang, [Troubled]) == (None, {"Troubled.act"}, pytest.approx(3))


def test_a_deadline_runs_on_after_the_handler_has_asked_others():
    _plan, blamed, seconds = ask(Step(), lambda: asyncio.sleep(1), (Stuck, Troubled))
    assert (blamed, seconds) == ({"Stuck.plan"}, pytest.approx(1 + 3 + 1))


def test_a_refused_consultation_is_the_askers_to_handle():
    with pytest.raises(Refusal, match="Not now"):
        ask(Consult("strong", "test", "", ""), refuse)
