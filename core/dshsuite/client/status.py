"""Today's cost, the budgets, and what sessions do or need. It reads few logs, to suit a shell prompt."""

from datetime import date, datetime, time

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.client.billing import HomeBiller
from dshsuite.client.gauges import Gauge, cached_limits
from dshsuite.client.presence import Presence
from dshsuite.config.scope import Scope
from dshsuite.contracts.session import State
from dshsuite.features.inbox.api import unread_marks, unread_of
from dshsuite.logs.follow import logs_by_session
from dshsuite.pricing.bills import Totals


class HomeStatus(Struct, frozen=True):
    today: Totals
    currency: str
    working: int
    """How many root sessions are working. Subagents are not counted."""
    waiting: int
    crashed: int
    """Sessions whose DSH died in mid-turn, and that the user has not opened since."""
    unread: int
    gauges: list[Gauge]
    """The daily budget and those of the live sessions, the fullest first."""


def current_status(control: HomeControl) -> HomeStatus:
    day = date.today()
    midnight = datetime.combine(day, time()).timestamp()
    biller, logs = HomeBiller(control, midnight), logs_by_session(control.index.busy_since(midnight))
    biller.bills(logs)
    # Locks are slow to list, and only a session in the middle of a turn can be working or waiting.
    presence = Presence.of(control, None if any(log.summary.turn_open for log in logs.values()) else set())
    states: dict[str, State] = {session: presence.state_of(log)[0] for session, log in logs.items()}
    states |= dict.fromkeys(presence.needs, "waiting")
    working = sum(
        state == "working" and not logs[session].summary.header.parent for session, state in states.items()
    )
    marks = unread_marks(control)
    unread = [states.get(id) for id, mark in marks.items() if unread_of(mark, states.get(id, "ended"))]
    waiting, crashed, today = [*states.values()].count("waiting"), unread.count("crashed"), biller.of_day(day)
    gauges = _gauges(control, presence, today)
    return HomeStatus(today, biller.prices.currency, working, waiting, crashed, len(unread) - crashed, gauges)


def _gauges(control: HomeControl, presence: Presence, today: Totals) -> list[Gauge]:
    roots = sorted((live.id, live.cwd) for live in presence.live.values() if live.id == live.root)
    limits = cached_limits(control, [Scope(cwd, root) for root, cwd in roots])
    if not limits.sessions:
        return limits.gauges(today.cost, ())
    # A session's budget also counts earlier days, which takes the whole index.
    from dshsuite.client.sessions import list_sessions

    control.index.sweep()
    return limits.gauges(today.cost, list_sessions(control))
