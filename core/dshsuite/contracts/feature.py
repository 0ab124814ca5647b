"""The base class of features, and the services that they get."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar

from msgspec.structs import astuple

from dshsuite.config.engine_config import EngineConfig
from dshsuite.config.section import SectionT
from dshsuite.config.ui import UiSettings
from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import CallModel, Reply
from dshsuite.contracts.catalog import Catalog
from dshsuite.contracts.hooks import UsageReported
from dshsuite.contracts.models import Route, Usage
from dshsuite.contracts.ports import Bus, Host
from dshsuite.contracts.questions import BudgetGate
from dshsuite.home import Home
from dshsuite.i18n import speaking
from dshsuite.store.engine_database import EngineDatabase
from dshsuite.store.journal import Journal
from dshsuite.store.side_calls import SideCall, SideCalls


@dataclass(frozen=True)
class Services:
    """What an engine gives its features."""

    home: Home
    db: EngineDatabase
    config: EngineConfig[Any]
    journal: Journal
    catalog: Catalog
    host: Host
    bus: Bus
    clock: Callable[[], float] = time.time

    def for_user(self) -> AbstractContextManager[None]:
        """Return a context in which texts are in the user's language. Outside it they are in English."""
        return speaking(self.config.section(UiSettings).language)


class Feature:
    """Connects a feature's rules to DSH, through methods declared with `on`, `command` and `tool`.

    An engine may be killed at any moment: what must outlast it belongs in the database.
    """

    prompt: ClassVar[str] = ""
    """A section of every agent's system prompt. It is constant, so that the prefix stays cached."""

    def __init__(self, services: Services) -> None:
        self.services = services
        self.journal = services.journal
        self.host = services.host
        self.bus = services.bus

    def parts(self) -> "list[Feature]":
        """Return further objects with declarations, for a feature that is too large for one class."""
        return []

    def settings(self, kind: type[SectionT], agent: Agent) -> SectionT:
        """Return a section of the agent's settings, as saved at this moment."""
        return self.services.config.section(kind, agent.scope)

    async def call_model(
        self, agent: Agent, purpose: str, call: CallModel, *, is_strong: bool = False
    ) -> Reply:
        """Make a model call of our own if the agent's budgets allow it, and book what it used."""
        async with await self.bus.ask(BudgetGate(is_strong), agent) or nullcontext():
            return await self._call_and_book(agent, purpose, call)

    async def _call_and_book(self, agent: Agent, purpose: str, call: CallModel) -> Reply:
        try:
            reply = await self.host.call(call, agent)
        except asyncio.CancelledError:
            self._book(agent, purpose, call.route, Usage())
            raise
        was_rejected = reply.failure and not (reply.text or reply.reasoning_chars)
        if reply.usage:
            booking = self._book(agent, purpose, call.route, reply.usage)
            origin = agent.situation.origin
            report = UsageReported(
                "side call", booking.at, call.route, reply.usage, origin, side_call=booking
            )
            await self.bus.ask(report, agent)
        elif not was_rejected:  # The provider did work, but has not said how much.
            self._book(agent, purpose, call.route, Usage())
        return reply

    def _book(self, agent: Agent, purpose: str, route: Route, usage: Usage) -> SideCall:
        booking = SideCall(self.services.clock(), agent.id, purpose, *route.target, *astuple(usage))
        SideCalls(self.services.db).book(booking)
        return booking
