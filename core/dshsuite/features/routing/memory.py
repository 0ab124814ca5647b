"""What routing holds of an open agent, beyond its stored state."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

from dshsuite.contracts.models import Route
from dshsuite.contracts.questions import Decision
from dshsuite.features.routing.facts import Lapsed
from dshsuite.features.routing.failures import Cooldown, Hop, Target
from dshsuite.features.routing.state import AgentState


@dataclass
class StepAttempt:
    """One step's way along a chain."""

    turn: int = 0
    step: int = 0
    hops: tuple[Hop, ...] = ()
    retried: set[Route] = field(default_factory=set)
    waiting_for: Route | None = None
    """The route of the request that is under way."""
    is_probing: bool = False
    """That route is resting, and was taken for want of another."""


@dataclass
class Memory:
    state: AgentState
    attempt: StepAttempt = field(default_factory=StepAttempt)
    turn_started: float | None = None
    cooling: Mapping[Target, Cooldown] = field(default_factory=dict)
    """What it has avoided in this turn."""
    is_yielding: bool = False
    """Its mode is being removed from its settings, in favour of a pick."""
    shown: Decision | None = None
    expiry: asyncio.TimerHandle | None = None

    def avoid(self, cooling: Mapping[Target, Cooldown], now: float) -> None:
        """Remember the cooldowns in force, and keep those that have run out. A cleared one is dropped."""
        ended = {target: cooldown for target, cooldown in self.cooling.items() if cooldown.until <= now}
        self.cooling = {**ended, **cooling}

    def lapsed(self, now: float) -> Lapsed | None:
        """None between turns, and while nothing has run out in this one."""
        state, started = self.state, self.turn_started
        if started is None:
            return None
        ends = (state.escalated_until, state.effort_until, *(each.until for each in self.cooling.values()))
        if not any(started < end <= now for end in ends):
            return None
        effort = state.effort if started < state.effort_until else None
        return Lapsed(started < state.escalated_until, effort, self.cooling)
