"""Wires the phased preset into DSH: its locks, its signals and its tools."""

import asyncio
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import replace
from pydantic import Field

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.declarations import ToolReply, on, tool
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import Denial, ToolCall, ToolFinished
from dshsuite.contracts.messages import HostCall, Record
from dshsuite.contracts.step import Note, StepPlan
from dshsuite.errors import Refusal
from dshsuite.features.reasoning.data import data
from dshsuite.features.reasoning.delivery import Delivery, check_delivery
from dshsuite.features.reasoning.phases import (
    DEVELOP,
    LEADS_TO,
    NAMES,
    NOT_BEGUN,
    UNDERSTAND,
    VERIFY,
    phase_of,
    tools_until,
)
from dshsuite.features.reasoning.router import OpenStyles
from dshsuite.text import one_line

_AFTER_BEGIN = (
    *("phase_advance", "tools_catalog", "tools_help", "delivery_check"),
    *("dev_router_status", "dev_reset_experience", "dev_reload_preset_live"),
)
_DOMAINS = {
    "file": ("read", "write", "edit", "glob", "grep", "str_replace"),
    "exec": ("bash", "pwsh", "job_", "run_code"),
    "network": ("web_",),
    "delegate": ("subagent", "workflow", "send_message", "list_agents", "interrupt_agent"),
    "memory": ("engram_",),
}
"""How the names of each domain's tools start."""


class AgentTool(Record, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]


class ListAgentTools(HostCall[list[AgentTool]], frozen=True):
    """Every tool that the agent has, shown or not."""


class PhaseAdvance(Arguments):
    reason: str = ""


class CatalogQuery(Arguments):
    query: str = Field(default="", description="Also finds locked tools")
    domain: Literal["file", "exec", "network", "delegate", "memory", "other"] | None = None


class ToolName(Arguments):
    name: str


class PresetReload(Arguments):
    target_session_id: str = ""


class PhasedPreset(Feature):
    def __init__(self, services: Services, router: OpenStyles) -> None:
        super().__init__(services)
        self._router = router

    async def plan(self, agent: Agent) -> StepPlan:
        progress = self._router.run_of(agent).progress
        plan = StepPlan(self._announcement(agent), ("phase_begin", *_AFTER_BEGIN))
        if (opened := tools_until(progress.reached)) is None:
            return plan
        opened += await self._router.planning_tools(agent)
        if progress.reached == NOT_BEGUN:
            return replace(plan, only=opened, hide=_AFTER_BEGIN)
        return replace(
            plan, only=(*opened, *(name for name, spec in self.bus.tools.items() if not spec.on_demand))
        )

    @on(ToolCall)
    async def refuse_locked(self, agent: Agent, call: ToolCall) -> Denial | None:
        # Other features run their checks from code, whatever the phase.
        if not self._is_phased(agent) or call.from_code:
            return None
        lock = await self._lock(agent, call.name)
        return Denial(lock) if lock else None

    @on(ToolFinished)
    async def follow_signal(self, agent: Agent, call: ToolFinished) -> None:
        if (
            self._is_phased(agent)
            and not call.failed
            and self._phase(agent) < LEADS_TO.get(call.name, NOT_BEGUN)
        ):
            self._router.move(agent, LEADS_TO[call.name], call.name)

    @tool(
        "phase_begin",
        "Start work on a task. Call this first: it opens the other tools.",
        Arguments,
        on_demand=True,
    )
    async def begin(self, agent: Agent, _arguments: Arguments) -> str:
        if (phase := self._phase(agent)) != NOT_BEGUN:
            return f"Already in phase {phase}, {NAMES[phase]}."
        return await self._enter(agent, UNDERSTAND, "phase_begin")

    @tool("phase_advance", "Go on to the next phase, which opens more tools.", PhaseAdvance, on_demand=True)
    async def advance(self, agent: Agent, advance: PhaseAdvance) -> str:
        if (phase := self._phase(agent)) == VERIFY:
            return f"Already in the last phase, {NAMES[phase]}."
        return await self._enter(agent, phase + 1, one_line(advance.reason, 80) or "phase_advance")

    @tool("dev_reset_experience", "Go back to the first phase, for a new task.", Arguments, on_demand=True)
    async def reset(self, agent: Agent, _arguments: Arguments) -> str:
        return await self._enter(agent, UNDERSTAND, "dev_reset_experience")

    @tool(
        "dev_reload_preset_live",
        "Take up the persona that the user's settings now give.",
        PresetReload,
        on_demand=True,
    )
    async def reload(self, agent: Agent, reload: PresetReload) -> str:
        if reload.target_session_id not in ("", agent.id):
            raise Refusal("Only this session can be reloaded.")
        self._router.update(agent, persona=None)
        return "The settings apply from the next request. The phase is kept."

    @tool(
        "tools_catalog",
        "List the tools that can be called now.",
        CatalogQuery,
        on_demand=True,
        concurrent=True,
    )
    async def catalog(self, agent: Agent, search: CatalogQuery) -> str:
        lines, query = [], search.query.strip().lower()
        for each in await self.host.call(ListAgentTools(), agent):
            domain = next(
                (name for name, starts in _DOMAINS.items() if each.name.startswith(starts)), "other"
            )
            if search.domain not in (None, domain) or query not in f"{each.name} {each.description}".lower():
                continue
            if not (lock := await self._lock(agent, each.name)) or query:
                parameters = ", ".join(each.parameters.get("properties", ()))
                lines.append(f"{each.name}({parameters}): {lock or one_line(each.description, 100)}")
        return "\n".join(lines) or "No tool matches."

    @tool("tools_help", "Show one tool's full schema.", ToolName, on_demand=True, concurrent=True)
    async def describe(self, agent: Agent, lookup: ToolName) -> str:
        for each in await self.host.call(ListAgentTools(), agent):
            if each.name == lookup.name.strip():
                lock = await self._lock(agent, each.name)
                return msgspec.json.encode(each).decode() + (f"\n{lock}" if lock else "")
        raise Refusal(f"There is no tool {one_line(lookup.name, 80)}. See tools_catalog.")

    @tool("delivery_check", "Check a finished file and the evidence that it works.", Delivery, on_demand=True)
    async def check(self, agent: Agent, delivery: Delivery) -> ToolReply:
        if agent.cwd is None:
            raise Refusal("This session has no workspace to check.")
        checks = await asyncio.to_thread(check_delivery, delivery, Path(agent.cwd))
        outcome = {"ok": all(check.passed for check in checks), "checks": checks}
        if outcome["ok"] and self._phase(agent) == DEVELOP:
            self._router.move(agent, VERIFY, "delivery_check")
        return ToolReply(msgspec.json.encode(outcome).decode(), outcome)

    def _is_phased(self, agent: Agent) -> bool:
        run = self._router.open.get(agent.id)
        return run is not None and run.preset == "phased"

    def _phase(self, agent: Agent) -> int:
        return self._router.run_of(agent).progress.phase

    async def _enter(self, agent: Agent, phase: int, cause: str) -> str:
        self._router.move(agent, phase, cause)
        names = [each.name for each in await self.host.call(ListAgentTools(), agent)]
        opened = [name for name in names if phase_of(name) == phase and name not in self.bus.tools]
        return f"Now in phase {phase}, {NAMES[phase]}. It opens: {', '.join(opened) or 'nothing new'}."

    async def _lock(self, agent: Agent, name: str) -> str | None:
        """Why the tool cannot be called yet. The suite's own tools are never locked."""
        phase, opens = self._phase(agent), phase_of(name)
        if opens <= phase or name in self.bus.tools or name in await self._router.planning_tools(agent):
            return None
        texts = data("texts")["phased"]
        lock: str = texts["not_begun" if phase == NOT_BEGUN else "locked"]
        return lock.format(tool=name, number=opens, name=NAMES[opens])

    def _announcement(self, agent: Agent) -> tuple[Note, ...]:
        """A phase's guidance goes into a message, once, so that the system text stays as it is."""
        progress = self._router.run_of(agent).progress
        if progress.announced == progress.phase:
            return ()
        self._router.update(agent, progress=replace(progress, announced=progress.phase))
        texts, name = data("texts")["phased"], NAMES[progress.phase]
        text = texts["entered"].format(number=progress.phase, name=name, guidance=texts["guidance"][name])
        is_first = progress.announced == NOT_BEGUN
        return (Note("reasoning phase", f"{texts['introduction']}\n{text}" if is_first else text),)
