"""The ranges of local days that a report can cover."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from dshsuite.errors import UsageError
from dshsuite.i18n import _

_DAYS_AGO = {"today": 0, "yesterday": 1, "今天": 0, "昨天": 1, "前天": 2}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_AGO = r"(\d{1,4}) ?(days?|d|weeks?|w|天|周)(?: ago|前)?"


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


def parse_day(text: str, today: date | None = None) -> date:
    """Parse a date, `today`, `yesterday`, the latest `monday`, or a time ago: `3d`, `2 weeks ago`."""
    today, word = today or date.today(), " ".join(text.lower().split())
    if word in _DAYS_AGO:
        return today - timedelta(_DAYS_AGO[word])
    for number, name in enumerate(_WEEKDAYS):
        if word in (name, name[:3]):
            return today - timedelta((today.weekday() - number) % 7)
    ago = re.fullmatch(_AGO, word)
    if ago:
        return today - timedelta(int(ago[1]) * (7 if ago[2][0] in "w周" else 1))
    parts = re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)", word)
    try:
        return date(*map(int, parts.groups())) if parts else date.fromisoformat(word)
    except ValueError:
        problem = _("{text} is not a day. Write 2026-12-01, today, yesterday, monday or 3d.", text=text)
        raise UsageError(problem) from None


def parse_period(text: str) -> Period:
    """Parse one day or two, with spaces, a comma or dots between them."""
    days = sorted(parse_day(day[0]) for day in re.finditer(rf"{_AGO}(?!\w)|[^\s,.–]+", text.lower()))
    if len(days) not in (1, 2):
        raise UsageError(_("Give one date or two, written as 2026-12-01."))
    return Period(" – ".join(map(str, dict.fromkeys(days))), since=days[0], until=days[-1])
