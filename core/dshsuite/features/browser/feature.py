"""Gathers the parts of a session's chip for the page that shows it."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.checks import CurrentCheck
from dshsuite.contracts.chip import ChipLine, ChipPart, ChipParts, Tone
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature
from dshsuite.contracts.messages import Hook
from dshsuite.i18n import _, speaking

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

    @on(ChipParts)
    async def describe_check(self, agent: Agent, _question: ChipParts) -> tuple[ChipPart, ...]:
        status = await self.bus.ask(CurrentCheck(), agent)
        if status is None:
            return ()
        states: dict[str | None, tuple[str, Tone | None]] = {
            "passed": (_("check passed"), "success"),
            "flagged": (_("check flagged"), "warning"),
            "failed": (_("check failed"), "error"),
            "blocked": (_("blocked"), "error"),
            "running": (_("check running"), None),
            None: (_("not checked yet"), None),
        }
        label, tone = states.get(status.phase) or states[status.outcome]
        return (ChipPart(name="check", label=label, tone=tone, lines=(ChipLine(str(status.text)),)),)
