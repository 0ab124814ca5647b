"""Routing for the panel and the CLI: modes, and where each session's next request goes.

This module is quick to import. Those beside it load the settings models, and so are imported by name:
`chains` (each tier's routes), `subagents`, `quotes` (the price of a switch) and `adoption`.
"""

from collections.abc import Collection

from dshsuite.config.scope import Change, Scope
from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.contracts.control import Control
from dshsuite.contracts.models import Tier
from dshsuite.contracts.questions import Decision
from dshsuite.contracts.session import Session
from dshsuite.features.routing.modes import MODE_KEY, MODES, Mode, describe_mode, set_mode
from dshsuite.features.routing.status import RoutingStatus, countdown, describe_effects, tier_name
from dshsuite.store.journal import Entry, Journal

__all__ = ["MODES", "Mode", "countdown", "describe_mode", "tier_name"]

EVENT_KINDS = ("fallback", "escalation", "effort", "configure", "advice", "review")
EVENTS_LISTED = 50


def switch_tier(control: Control, scope: Scope, mode: Mode) -> Change:
    """Save the mode of a session, or the default mode."""
    control.require_writable()
    return set_mode(control.config, scope, mode, StoredCatalog(control.db).models())


def has_own_mode(control: Control, session: Session) -> bool:
    """Return whether a mode was set for this very session."""
    return control.config.source(MODE_KEY, session.scope) == "session"


def is_pending(control: Control, session: Session) -> bool:
    """Return whether settings were saved that the session's engine has not yet acknowledged."""
    return session.live is not None and session.live.stamp != control.config.stamp(session.scope)


def next_decision(control: Control, session: str) -> Decision | None:
    """Return where a session's next request goes; None if no engine has served it."""
    return RoutingStatus(control.db).of(session)


def latest_tiers(control: Control, sessions: Collection[str]) -> dict[str, Tier]:
    """Return the latest tier of each of `sessions` that has one."""
    return RoutingStatus(control.db).tiers(sessions)


def list_effects(control: Control, session: str, now: float) -> list[str]:
    """Return a sentence on a session's escalation and one on its raised effort, while they last."""
    return list(describe_effects(RoutingStatus(control.db).state_of(session), now))


def list_events(control: Control) -> list[Entry]:
    """Return the latest fallbacks, escalations and side calls of all sessions, newest first."""
    journal = Journal(control.db)
    entries = (entry for kind in EVENT_KINDS for entry in journal.of_kind(kind, EVENTS_LISTED))
    return sorted(entries, key=lambda entry: -entry.id)[:EVENTS_LISTED]
