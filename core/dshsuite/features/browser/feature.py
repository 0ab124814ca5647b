"""Gathers the parts of a session's chip for the page that shows it."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.chip import ChipPart, ChipParts
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature
from dshsuite.contracts.messages import Hook
from dshsuite.i18n import speaking

ORDER = ("model", "tier", "fallback", "cost", "check", "graded")


class ReadChip(Hook[list[ChipPart]], frozen=True):
    """A page asks for its session's chip."""

    waits = True
    language: str


class Browser(Feature):
    @on(ReadChip)
    async def read_chip(self, agent: Agent, request: ReadChip) -> list[ChipPart]:
        with speaking("zh" if request.language.startswith("zh") else "en"):
            parts = await self.bus.ask(ChipParts(), agent) or ()
        return sorted(parts, key=lambda part: ORDER.index(part.name))
