"""The phased preset in DSH: locks tools until their phase, and gives the model tools to move on."""

import asyncio
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import replace
from pydantic import Field

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.declarations import ToolReply, on, tool
from dshsuite.contracts.hooks import Denial, ToolCall, ToolFinished
from dshsuite.contracts.messages import HostCall, Record
from dshsuite.contracts.step import Note, StepPlan
from dshsuite.errors import Refusal
from dshsuite.features.reasoning.delivery import Delivery, check_delivery
from dshsuite.features.reasoning.phases import (
    DEVELOP,
    NOT_BEGUN,
    PHASE_AFTER_TOOL,
    PHASE_NAMES,
    UNDERSTAND,
    VERIFY,
    phase_of,
    tools_until,
)
from dshsuite.features.reasoning.styles import StyleHandlers
from dshsuite.features.reasoning.texts import TEXTS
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


def _domain_of(tool_name: str) -> str:
    return next((domain for domain, starts in _DOMAINS.items() if tool_name.startswith(starts)), "other")


class AgentTool(Record, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]


class ListAgentTools(HostCall[list[AgentTool]], frozen=True):
    """List every tool that the agent has, hidden ones included."""


class PhaseAdvance(Arguments):
    reason: str = ""


class CatalogQuery(Arguments):
    query: str = Field(default="", description="Also finds locked tools")
    domain: Literal["file", "exec", "network", "delegate", "memory", "other"] | None = None


class ToolName(Arguments):
    name: str


class PresetReload(Arguments):
    target_session_id: str = ""


class PhasedPreset(StyleHandlers):
    async def plan(self, agent: Agent) -> StepPlan:
        progress = self.styles.of(agent).progress
        plan = StepPlan(self._announcement(agent), ("phase_begin", *_AFTER_BEGIN))
        opened = tools_until(progress.reached)
        if opened is None:
            return plan
        opened += await self.styles.planning_tools(agent)
        if progress.reached == NOT_BEGUN:
            return replace(plan, only=opened, hide=_AFTER_BEGIN)
        our_tools = (name for name, spec in self.bus.tools.items() if not spec.on_demand)
        return replace(plan, only=(*opened, *our_tools))

    @on(ToolCall)
    async def refuse_locked(self, agent: Agent, call: ToolCall) -> Denial | None:
        # Other features run their checks from code, whatever the phase.
        if not self._is_phased(agent) or call.from_code:
            return None
        why_locked = await self._why_locked(agent, call.name)
        return Denial(why_locked) if why_locked else None

    @on(ToolFinished)
    async def advance_after_tool(self, agent: Agent, call: ToolFinished) -> None:
        next_phase = PHASE_AFTER_TOOL.get(call.name, NOT_BEGUN)
        if self._is_phased(agent) and not call.failed and self._phase(agent) < next_phase:
            self.styles.enter_phase(agent, next_phase, call.name)

    @tool(
        "phase_begin",
        "Start work on a task. Call this first: it opens the other tools.",
        Arguments,
        on_demand=True,
    )
    async def begin(self, agent: Agent, _arguments: Arguments) -> str:
        phase = self._phase(agent)
        if phase != NOT_BEGUN:
            return f"Already in phase {phase}, {PHASE_NAMES[phase]}."
        return await self._enter_and_describe(agent, UNDERSTAND, "phase_begin")

    @tool("phase_advance", "Go on to the next phase, which opens more tools.", PhaseAdvance, on_demand=True)
    async def advance(self, agent: Agent, advance: PhaseAdvance) -> str:
        phase = self._phase(agent)
        if phase == VERIFY:
            return f"Already in the last phase, {PHASE_NAMES[phase]}."
        return await self._enter_and_describe(
            agent, phase + 1, one_line(advance.reason, 80) or "phase_advance"
        )

    @tool("dev_reset_experience", "Go back to the first phase, for a new task.", Arguments, on_demand=True)
    async def reset(self, agent: Agent, _arguments: Arguments) -> str:
        return await self._enter_and_describe(agent, UNDERSTAND, "dev_reset_experience")

    @tool(
        "dev_reload_preset_live",
        "Take up the persona that the user's settings now give.",
        PresetReload,
        on_demand=True,
    )
    async def reload(self, agent: Agent, reload: PresetReload) -> str:
        if reload.target_session_id not in ("", agent.id):
            raise Refusal("Only this session can be reloaded.")
        self.styles.update(agent, persona=None)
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
            is_in_domain = search.domain in (None, _domain_of(each.name))
            if not is_in_domain or query not in f"{each.name} {each.description}".lower():
                continue
            why_locked = await self._why_locked(agent, each.name)
            if query or not why_locked:
                parameters = ", ".join(each.parameters.get("properties", ()))
                lines.append(f"{each.name}({parameters}): {why_locked or one_line(each.description, 100)}")
        return "\n".join(lines) or "No tool matches."

    @tool("tools_help", "Show one tool's full schema.", ToolName, on_demand=True, concurrent=True)
    async def describe(self, agent: Agent, lookup: ToolName) -> str:
        for each in await self.host.call(ListAgentTools(), agent):
            if each.name == lookup.name.strip():
                why_locked = await self._why_locked(agent, each.name)
                return msgspec.json.encode(each).decode() + (f"\n{why_locked}" if why_locked else "")
        raise Refusal(f"There is no tool {one_line(lookup.name, 80)}. See tools_catalog.")

    @tool("delivery_check", "Check a finished file and the evidence that it works.", Delivery, on_demand=True)
    async def check(self, agent: Agent, delivery: Delivery) -> ToolReply:
        if agent.cwd is None:
            raise Refusal("This session has no workspace to check.")
        checks = await asyncio.to_thread(check_delivery, delivery, Path(agent.cwd))
        outcome = {"ok": all(check.passed for check in checks), "checks": checks}
        if outcome["ok"] and self._phase(agent) == DEVELOP:
            self.styles.enter_phase(agent, VERIFY, "delivery_check")
        return ToolReply(msgspec.json.encode(outcome).decode(), outcome)

    def _is_phased(self, agent: Agent) -> bool:
        style = self.styles.open.get(agent.id)
        return style is not None and style.preset == "phased"

    def _phase(self, agent: Agent) -> int:
        return self.styles.of(agent).progress.phase

    async def _enter_and_describe(self, agent: Agent, phase: int, cause: str) -> str:
        self.styles.enter_phase(agent, phase, cause)
        names = [each.name for each in await self.host.call(ListAgentTools(), agent)]
        opened = [name for name in names if phase_of(name) == phase and name not in self.bus.tools]
        return f"Now in phase {phase}, {PHASE_NAMES[phase]}. It opens: {', '.join(opened) or 'nothing new'}."

    async def _why_locked(self, agent: Agent, name: str) -> str | None:
        """Return why the tool cannot be called yet, or None. The suite's own tools are never locked."""
        phase, opens = self._phase(agent), phase_of(name)
        if opens <= phase or name in self.bus.tools or name in await self.styles.planning_tools(agent):
            return None
        key = "phased.not_begun" if phase == NOT_BEGUN else "phased.locked"
        return TEXTS.fill(key, tool=name, number=opens, name=PHASE_NAMES[opens])

    def _announcement(self, agent: Agent) -> tuple[Note, ...]:
        """Return a note on a newly entered phase. In the system text it would break the cached prefix."""
        progress = self.styles.of(agent).progress
        if progress.announced == progress.phase:
            return ()
        self.styles.update(agent, progress=replace(progress, announced=progress.phase))
        name = PHASE_NAMES[progress.phase]
        guidance = TEXTS[f"phased.guidance.{name}"]
        text = TEXTS.fill("phased.entered", number=progress.phase, name=name, guidance=guidance)
        if progress.announced == NOT_BEGUN:
            text = f"{TEXTS['phased.introduction']}\n{text}"
        return (Note("reasoning phase", text),)
