"""Stores each agent's state and next decision, and puts them into words."""

import json
import math
from collections.abc import Collection, Iterator

import msgspec

from dshsuite.contracts.models import Tier
from dshsuite.contracts.questions import Decision
from dshsuite.features.routing.state import AgentState
from dshsuite.i18n import Phrase, _, phrase
from dshsuite.store.database import MAX_SESSIONS, Schema, Tables
from dshsuite.text import clock_duration

_STATE_OF = "SELECT state FROM routing_state WHERE session = ?"


class RoutingStatus(Tables):
    schema = Schema(
        "routing",
        (
            """
            CREATE TABLE routing (session TEXT PRIMARY KEY, tier TEXT, decision BLOB NOT NULL);
            CREATE TABLE routing_state (session TEXT PRIMARY KEY, state BLOB NOT NULL)
            """,
        ),
        limits={"routing": MAX_SESSIONS, "routing_state": MAX_SESSIONS},
    )

    def save(self, session: str, decision: Decision) -> None:
        stored = msgspec.json.encode(decision)
        self.db.write("REPLACE INTO routing VALUES (?, ?, ?)", session, decision.tier, stored)

    def of(self, session: str) -> Decision | None:
        """Return the decision for a session's next request."""
        return self.db.decoded(Decision, "SELECT decision FROM routing WHERE session = ?", session)

    def tiers(self, sessions: Collection[str]) -> dict[str, Tier]:
        query = "SELECT session, tier FROM json_each(?) JOIN routing ON session = value WHERE tier NOT NULL"
        return dict(self.db.execute(query, json.dumps(list(sessions))))

    def save_state(self, session: str, state: AgentState) -> None:
        stored = msgspec.json.encode(state)
        self.db.write("REPLACE INTO routing_state VALUES (?, ?)", session, stored)
        self.db.expect(stored, _STATE_OF, session)

    def state_of(self, session: str) -> AgentState:
        return self.db.decoded(AgentState, _STATE_OF, session) or AgentState()

    def drop_state(self, session: str) -> None:
        self.db.write("DELETE FROM routing_state WHERE session = ?", session)
        self.db.expect(None, _STATE_OF, session)


def tier_name(decision: Decision) -> Phrase:
    """Return the decision's tier; else `own model` if the tiers' routes were passed over, or `unrouted`."""
    if decision.tier:
        return phrase(decision.tier)
    return phrase("own model") if decision.notes else phrase("unrouted")


def summarise(decision: Decision) -> Phrase:
    """Return a decision as one line: its tier, model, reason and notes."""
    text = phrase(
        "{tier} → {model}: {reason}",
        tier=tier_name(decision),
        model=decision.route.model,
        reason=decision.reason,
    )
    for note in decision.notes:
        text = phrase("{text}; {note}", text=text, note=note)
    return text


def describe_effects(state: AgentState, now: float) -> Iterator[str]:
    """Yield a sentence on an agent's escalation and one on its raised effort, while they last."""
    effects = (
        (_("Escalated"), state.escalated_until),
        (_("Effort {effort}", effort=state.effort), state.effort_until),
    )
    for effect, until in effects:
        if until > now:
            yield _("{effect} for another {time}.", effect=effect, time=countdown(until - now))


def countdown(seconds: float) -> str:
    """Format a time that is left, like 0:07, 4:12 or 3h."""
    return clock_duration(math.ceil(seconds))
