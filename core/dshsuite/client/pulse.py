"""Today's cost and who needs the user, from today's logs alone: cheap enough for a shell prompt."""

from datetime import date, datetime, time

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.client.billing import HomeBiller
from dshsuite.client.presence import Presence
from dshsuite.logs.follow import logs_by_session
from dshsuite.pricing.bills import Totals


class Pulse(Struct, frozen=True):
    today: Totals
    currency: str
    working: int
    """Root sessions; a subagent's work is its root's."""
    waiting: int


def take_pulse(control: HomeControl) -> Pulse:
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
    return Pulse(biller.of_day(day), biller.prices.currency, working, len(waiting))
