"""What the engine holds in memory about an open agent, beside its stored state."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

from dshsuite.contracts.hooks import UsageReported
from dshsuite.contracts.models import Route
from dshsuite.contracts.questions import Decision
from dshsuite.features.routing.facts import BeforeExpiry
from dshsuite.features.routing.failures import Cooldown, Hop, Target
from dshsuite.features.routing.state import AgentState


@dataclass
class StepAttempt:
    """The progress of one step's request along a chain."""

    turn: int = 0
    step: int = 0
    hops: tuple[Hop, ...] = ()
    retried: set[Route] = field(default_factory=set)
    waiting_for: Route | None = None
    """The route of the request that is under way."""
    is_probing: bool = False
    """Whether that route is resting, and was taken because no other is left."""

    def is_answered_by(self, report: UsageReported) -> bool:
        """Return whether `report` ends the wait. A side call may use the same model meanwhile."""
        is_answer = report.kind in ("reply", "compaction")
        return is_answer and self.waiting_for is not None and self.waiting_for.target == report.route.target


@dataclass
class AgentMemory:
    state: AgentState
    attempt: StepAttempt = field(default_factory=StepAttempt)
    turn_started: float | None = None
    cooling: Mapping[Target, Cooldown] = field(default_factory=dict)
    """The cooldowns that it has met in this turn."""
    is_dropping_mode: bool = False
    """Whether its mode is being removed from its settings, because the user picked a model in DSH."""
    shown: Decision | None = None
    """The decision that panels were last given."""
    expiry: asyncio.TimerHandle | None = None
    """Updates `shown` when a fallback, an escalation or a raised effort runs out."""

    def avoid(self, cooling: Mapping[Target, Cooldown], now: float) -> None:
        """Remember the cooldowns in force and those that have run out. One that was cleared is forgotten."""
        ended = {target: cooldown for target, cooldown in self.cooling.items() if cooldown.until <= now}
        self.cooling = {**ended, **cooling}

    def before_expiry(self, now: float) -> BeforeExpiry | None:
        """Return what has run out during this turn; None if nothing has, and between turns."""
        state, started = self.state, self.turn_started
        if started is None:
            return None
        ends = (state.escalated_until, state.effort_until, *(each.until for each in self.cooling.values()))
        if not any(started < end <= now for end in ends):
            return None
        effort = state.effort if started < state.effort_until else None
        return BeforeExpiry(started < state.escalated_until, effort, self.cooling)
