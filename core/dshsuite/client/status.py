"""Today's cost and the sessions that work or wait. Only today's logs are read, to suit a shell prompt."""

from datetime import date, datetime, time

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.client.billing import HomeBiller
from dshsuite.client.presence import Presence
from dshsuite.logs.follow import logs_by_session
from dshsuite.pricing.bills import Totals


class HomeStatus(Struct, frozen=True):
    today: Totals
    currency: str
    working: int
    """How many root sessions are working. Subagents are not counted."""
    waiting: int


def current_status(control: HomeControl) -> HomeStatus:
    day = date.today()
    midnight = datetime.combine(day, time()).timestamp()
    biller, logs = HomeBiller(control, midnight), logs_by_session(control.index.busy_since(midnight))
    biller.bills(logs)
    # Locks are slow to list, and only a session in the middle of a turn can be working or waiting.
    presence = Presence.of(control, None if any(log.summary.turn_open for log in logs.values()) else set())
    states = {session: presence.state_of(log)[0] for session, log in logs.items()}
    waiting = presence.needs.keys() | {session for session, state in states.items() if state == "waiting"}
    working = sum(
        state == "working" and not logs[session].summary.header.parent for session, state in states.items()
    )
    return HomeStatus(biller.of_day(day), biller.prices.currency, working, len(waiting))
