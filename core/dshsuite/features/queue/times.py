"""When a task is to start, as people write it."""

import re
from datetime import datetime, time, timedelta

from dshsuite.errors import UsageError
from dshsuite.i18n import _

GRACE = timedelta(minutes=1)
"""A time this recently past means now."""
FURTHEST = timedelta(days=366)

_OFF_PEAK = re.compile(r"off[- ]?peak|低峰")
_DELAY = re.compile(r"(?:\+|in )?(\d[ 0-9a-z]{1,40})")
_UNITS = {"d": "days", "h": "hours", "m": "minutes", "s": "seconds"}
_UNIT_WORD = re.compile(r"(\d+) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])")
_CLOCK = re.compile(r"(tomorrow |明天 ?)?(\d\d?)(?::(\d\d)(?::(\d\d))?|(?= ?[ap]m)) ?([ap]m)?")


def parse_start(text: str, now: float) -> float | None:
    """Return the moment that `text` names, or None for off-peak. Times are local unless they name a zone."""
    words, here = " ".join(text.lower().split()), datetime.fromtimestamp(now)
    if _OFF_PEAK.fullmatch(words):
        return None
    try:
        at = _moment(words, here, now)
    except (ValueError, OverflowError, OSError):
        problem = _("{text} is not a time. Write off-peak, now, 23:30, +2h or 2027-01-31 23:30.", text=text)
        raise UsageError(problem) from None
    if at < now - GRACE.total_seconds():
        raise UsageError(_("{text} has passed.", text=text))
    if at > now + FURTHEST.total_seconds():
        raise UsageError(_("{text} is more than a year away.", text=text))
    return at


def write_start(at: float | None) -> str:
    """Return a text that `parse_start` reads back."""
    if at is None:
        return "off-peak"
    return datetime.fromtimestamp(at).isoformat(" ", "seconds").removesuffix(":00")


def _moment(words: str, here: datetime, now: float) -> float:
    if words in ("now", "现在"):
        return now
    delay, clock = _DELAY.fullmatch(words), _CLOCK.fullmatch(words)
    if delay and not _UNIT_WORD.sub("", delay[1]).strip():
        parts = (timedelta(**{_UNITS[unit[0]]: int(count)}) for count, unit in _UNIT_WORD.findall(words))
        return now + sum(parts, timedelta()).total_seconds()
    if clock is None:
        return datetime.fromisoformat(words.upper()).timestamp()
    is_tomorrow, hour, minute, second, half = clock.groups()
    if half and not 1 <= int(hour) <= 12:
        raise ValueError(words)
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    moment = datetime.combine(here, time(hours, int(minute or 0), int(second or 0)))
    return (moment + timedelta(days=bool(is_tomorrow) or moment < here - GRACE)).timestamp()
