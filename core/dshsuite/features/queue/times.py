"""When a task is to start, as people write it."""

import re
import unicodedata
from datetime import date, datetime, time, timedelta

from dshsuite.errors import UsageError
from dshsuite.i18n import _

GRACE = timedelta(minutes=1)
"""A time this recently past means now."""
FURTHEST = timedelta(days=366)

_OFF_PEAK = re.compile(r"off[- ]?peak|低峰")
_DELAY = re.compile(r"(?:\+|in )?(\d[ 0-9a-z]{1,40})")
_UNITS = {"d": "days", "h": "hours", "m": "minutes", "s": "seconds"}
_UNIT_WORD = re.compile(r"(\d+) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])")
_DAY = r"(?P<today>today |今天 ?)|(?P<tomorrow>tomorrow |明天 ?)|(?P<date>\d{4}[-/]\d\d?[-/]\d\d?) "
_CLOCK = re.compile(
    rf"(?:{_DAY})?(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?|(?= ?[ap]m)) ?(?P<half>[ap]m)?"
)


def parse_start(text: str, now: float) -> float | None:
    """Return the moment that `text` names, or None for off-peak. Times are local unless they name a zone."""
    words = " ".join(unicodedata.normalize("NFKC", text).lower().split())  # Full-width colons and digits.
    if _OFF_PEAK.fullmatch(words):
        return None
    try:
        at = _moment(words, now)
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
    moment = datetime.fromtimestamp(at)
    if moment.fold:  # The hour that comes twice when the clocks go back.
        return moment.astimezone().isoformat(" ", "seconds")
    return moment.isoformat(" ", "seconds").removesuffix(":00")


def _moment(words: str, now: float) -> float:
    if words in ("now", "现在"):
        return now
    delay, clock = _DELAY.fullmatch(words), _CLOCK.fullmatch(words)
    if delay and not _UNIT_WORD.sub("", delay[1]).strip():
        parts = (timedelta(**{_UNITS[unit[0]]: int(count)}) for count, unit in _UNIT_WORD.findall(words))
        return now + sum(parts, timedelta()).total_seconds()
    return _on_clock(clock, now) if clock else datetime.fromisoformat(words.upper()).timestamp()


def _on_clock(clock: re.Match[str], now: float) -> float:
    """Return when the clock next shows that time, on the day named if there is one."""
    hour, today = int(clock["hour"]), date.fromtimestamp(now)
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + 12 * (clock["half"] == "pm")
    tomorrow = today + timedelta(days=1)
    if clock["date"]:
        days = [date(*map(int, re.split("[-/]", clock["date"])))]
    else:
        days = [today] if clock["today"] else [tomorrow] if clock["tomorrow"] else [today, tomorrow]
    shown = time(hour, int(clock["minute"] or 0), int(clock["second"] or 0))
    # With `fold`, a time that comes twice on the day when the clocks go back is tried both times.
    moments = [datetime.combine(day, shown.replace(fold=fold)).timestamp() for day in days for fold in (0, 1)]
    return next((at for at in moments if at >= now - GRACE.total_seconds()), moments[0])
