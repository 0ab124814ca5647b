"""Runs subagents on a chosen tier or route, and tells the model the user's task preferences."""

import asyncio
import json
import uuid
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from pydantic import ConfigDict, Field

from dshsuite.contracts.agent import Agent, Situation
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.calls import ChildResult, ChildTask, HostError, RunChild
from dshsuite.contracts.declarations import ToolReply, on, tool
from dshsuite.contracts.hooks import ContextCompacted, EngineStarted, TurnEnded
from dshsuite.contracts.models import ModelInfo, Route, Tier
from dshsuite.contracts.questions import BudgetGate, Decision, Delegate, WhyNotStrong
from dshsuite.contracts.step import Note, Step, StepPlan
from dshsuite.errors import Refusal
from dshsuite.features.routing.decide import decide, why_tiers_disabled
from dshsuite.features.routing.fit import supported_effort
from dshsuite.features.routing.limits import limits_of, upgrade_stored_limits
from dshsuite.features.routing.messages import (
    ChildRouteAsked,
    FindMissingTools,
    ReadSubagentRights,
)
from dshsuite.features.routing.preferences import exact_route, why_inactive
from dshsuite.features.routing.router import RoutingPart
from dshsuite.features.routing.settings import TASKS, Preference, SubagentSettings, Task
from dshsuite.features.routing.state import AgentState, SubagentRights
from dshsuite.features.routing.texts import TEXTS
from dshsuite.i18n import Phrase, phrase
from dshsuite.text import one_line

LABEL_LENGTH = 100


class ToolFilter(Arguments):
    allow: list[str] | None = None
    deny: list[str] = Field(default_factory=list)


class WorkerArguments(Arguments):
    model_config = ConfigDict(strict=True)

    task: str = Field(pattern=r"\S")
    tier: Tier | None = None
    kind: Task | None = None
    provider: str = "spawn"
    output_schema: dict[str, Any] | None = None
    tool_filter: ToolFilter = Field(default_factory=ToolFilter)
    max_depth: int | None = Field(default=None, ge=0)
    persona: str | None = None
    background: bool = False

    def as_task(self) -> ChildTask:
        allowed = self.tool_filter.allow
        return ChildTask(
            self.task,
            one_line(self.task, LABEL_LENGTH),
            self.provider,
            self.persona,
            None if allowed is None else tuple(allowed),
            tuple(self.tool_filter.deny),
            self.output_schema,
            self.max_depth,
            self.background,
        )


class Workers(RoutingPart):
    @on(EngineStarted)
    async def upgrade_limits(self, _hook: EngineStarted) -> None:
        await asyncio.to_thread(upgrade_stored_limits, self.services.home.workers)

    @on(Delegate)
    async def delegate(self, agent: Agent, ask: Delegate) -> ChildResult:
        return await self._run(agent, ask.task, AgentState(assigned=ask.tier))

    @on(WhyNotStrong)
    async def why_not_strong(self, agent: Agent, _question: WhyNotStrong) -> Phrase | None:
        try:
            async with await self.bus.ask(BudgetGate(is_strong=True), agent) or nullcontext():
                facts = await self.router.facts(agent)
        except Refusal as over_budget:
            return phrase("{text}", text=over_budget)
        if facts.chosen and facts.tiers.mode == "cheap":
            return phrase("the session is pinned on cheap")
        return facts.cheap_only or why_tiers_disabled(facts)

    @tool("tier_worker", TEXTS["tier_worker"], WorkerArguments, concurrent=True)
    async def worker(self, agent: Agent, arguments: WorkerArguments) -> ToolReply:
        task = arguments.as_task()
        named = (*(task.allow_tools or ()), *task.deny_tools)
        missing = await self.host.call(FindMissingTools(named), agent) if named else []
        if missing:
            raise Refusal(TEXTS.fill("unknown_tools", names=", ".join(missing)))
        initial, remarks = await self._initial_state(agent, arguments)
        planned = await self._first_decision(agent, initial)
        result = await self._run(agent, task, initial)
        used = self.router.status.state_of(result.child).used or planned
        if initial.assigned not in (None, used.tier) and not used.notes:
            remarks.append(str(used.reason))
        return _report(result, used, [*remarks, *map(str, used.notes)])

    @on(ChildRouteAsked)
    async def keep_asked_route(self, agent: Agent, asked: ChildRouteAsked) -> None:
        self.router.state(agent).asked = asked.route
        await self.router.commit(agent)

    @on(Step)
    async def tell_preferences(self, agent: Agent, _step: Step) -> StepPlan | None:
        """Tell the model of changed preferences in a message, so that the system prompt stays cached."""
        state = self.router.state(agent)
        if agent.is_child or not (state.told or self.settings(SubagentSettings, agent).routes):
            return None
        active = {task: await self._preference(agent, task) for task in TASKS}
        usable = {task: preference for task, (preference, inactive) in active.items() if not inactive}
        note = preferences_note(usable, (await self._rights(agent)).can_select)
        if note == state.told:
            return None
        state.told = note
        self.router.save(agent)
        return StepPlan((Note("task preferences", note or TEXTS["preferences_withdrawn"]),))

    @on(ContextCompacted)
    async def forget_told_preferences(self, agent: Agent, _hook: ContextCompacted) -> None:
        self.router.state(agent).told = ""
        self.router.save(agent)

    @on(TurnEnded)
    async def learn_rights(self, agent: Agent, _hook: TurnEnded) -> None:
        """Store what DSH authorises for subagents, so that panels can judge an exact route."""
        if not agent.is_child:
            await self._rights(agent)

    async def _rights(self, agent: Agent) -> SubagentRights:
        state = self.router.state(agent)
        if state.rights is None:
            try:
                state.rights = await self.host.call(ReadSubagentRights(), agent)
            except HostError:  # The session has closed.
                return SubagentRights()
            self.router.save(agent)
        return state.rights

    async def _preference(self, agent: Agent, task: Task) -> tuple[Preference | None, Phrase | None]:
        """Return the user's preference for a task, and the reason if it is not in force."""
        settings = self.settings(SubagentSettings, agent)
        preference = settings.preference(task)
        if preference is None:
            return None, None
        route = exact_route(preference)
        if route and not await self._info_of(route):
            return preference, phrase("DSH cannot serve {route}", route=route)
        disabled = why_tiers_disabled(await self.router.facts(agent))
        return preference, why_inactive(preference, settings, (), await self._rights(agent), disabled)

    async def _info_of(self, route: Route) -> ModelInfo | None:
        return (await self.services.catalog.describe([route]))[route.target]

    async def _initial_state(self, agent: Agent, arguments: WorkerArguments) -> tuple[AgentState, list[str]]:
        """Return the state that the child starts with, and any remarks on it for its parent."""
        if arguments.tier or not arguments.kind:
            return AgentState(assigned=arguments.tier or "cheap"), []
        preference, inactive = await self._preference(agent, arguments.kind)
        if inactive:
            return AgentState(), [TEXTS.fill("preference_unused", task=arguments.kind, reason=inactive)]
        route = exact_route(preference) if preference else None
        info = await self._info_of(route) if route else None
        if route and info:
            return AgentState(asked=Route(*route.target, supported_effort(route.effort, info))), []
        return AgentState(assigned=preference.tier if preference else None), []

    async def _first_decision(self, agent: Agent, initial: AgentState) -> Decision:
        """Return where the child's first request will go."""
        parent = await self.router.facts(agent)
        child = replace(
            parent,
            situation=Situation(parent.situation.origin),
            is_child=True,
            assigned=initial.assigned,
            asked=initial.asked,
            policy=self.settings(SubagentSettings, agent).policy,
            planning=None,
            escalated=False,
            wish=self.router.state(self.router.root_of(agent)).wish_for_children,
            raised_effort=None,
            hops=(),
            warm=(),
            before_expiry=None,
        )
        return decide(child)

    async def _run(self, agent: Agent, task: ChildTask, initial: AgentState) -> ChildResult:
        # The child's first request comes before the start has returned, so its state must be there first.
        child = str(uuid.uuid4())
        with self.router.expecting(child, initial):
            return await self.host.call(RunChild(child, task, initial.asked, limits_of(task)), agent)


def preferences_note(preferences: dict[Task, Preference | None], can_select: bool) -> str:
    """Return what a parent is told of the preferences; empty if none is in force."""
    if not any(preferences.values()):
        return ""
    lines, has_exact_route = [], False
    for task in TASKS:
        preference = preferences.get(task)
        route = exact_route(preference) if preference else None
        has_exact_route |= route is not None
        if route:
            effort = {"reasoning_effort": route.effort} if route.effort else {}
            target = json.dumps({"provider": route.provider, "model": route.model, **effort})
        else:
            target = f"the {preference.tier} tier" if preference else "inherit"
        lines.append(f"- {task}: {target}")
    note = TEXTS.fill("preferences", table="\n".join(lines))
    return f"{note}\n{TEXTS['preferences_exact']}" if has_exact_route and can_select else note


def _report(result: ChildResult, used: Decision, remarks: list[str]) -> ToolReply:
    """Return a worker's result as the tool's reply."""
    route, tier = result.route or used.route, used.tier or "no tier"
    fields: dict[str, Any] = {
        "output": result.output,
        "stopReason": result.stop_reason,
        "tier": used.tier,
        "provider": route.provider,
        "model": route.model,
    }
    if result.stop_reason == "background":
        fields |= {"background": True, "jobId": result.child}
        heading, body = TEXTS.fill("worker_started", child=result.child, tier=tier, route=route), ""
    else:
        heading = TEXTS.fill("worker_done", tier=tier, route=route, stop_reason=result.stop_reason)
        body = result.output or TEXTS["worker_no_result"]
    if result.structured is not None:
        fields["structured"] = result.structured
        body = json.dumps(result.structured, ensure_ascii=False)
    notes = (TEXTS.fill("worker_remark", remark=remark) for remark in remarks)
    return ToolReply("\n".join(filter(None, (heading, *notes, body))), fields)
