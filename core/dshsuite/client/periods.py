"""The ranges of local days that a report can cover."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from dshsuite.errors import UsageError
from dshsuite.i18n import _


@dataclass(frozen=True)
class Period:
    label: str
    latest: int | None = None
    """A number of days that end with today."""
    since: date | None = None
    until: date | None = None

    def days(self, today: date) -> tuple[date | None, date | None]:
        """Return the first and the last day; None leaves that end open."""
        return (today - timedelta(self.latest - 1), today) if self.latest else (self.since, self.until)


PERIODS = (
    Period(_("Last 30 days"), 30),
    Period(_("All time")),
    Period(_("Today"), 1),
    Period(_("Last 7 days"), 7),
)


def parse_period(text: str) -> Period:
    """Parse one date or two, with spaces, a comma or dots between them."""
    try:
        days = sorted(map(date.fromisoformat, re.findall(r"[^\s,.]+", text)))
    except ValueError:
        days = []
    if len(days) not in (1, 2):
        raise UsageError(_("Give one date or two, written as 2026-12-01."))
    return Period(" – ".join(map(str, dict.fromkeys(days))), since=days[0], until=days[-1])
