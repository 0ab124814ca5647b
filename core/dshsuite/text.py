"""Makes other people's text safe to show, and figures and times short enough to read."""

import re
from collections.abc import Sequence
from datetime import date, datetime

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace whatever a terminal would obey instead of showing. Tabs and newlines stay."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def clean_message(text: str) -> str:
    """Return text without a byte order mark, CRLF, surrounding blanks, or bytes that were not UTF-8."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").strip().encode(errors="replace").decode()


def one_line(text: str, limit: int = 200) -> str:
    """The start of `text` as a single printable line."""
    line = printable(" ".join(text[: limit * 4].split()))
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def first_few(names: Sequence[str], limit: int, separator: str = ", ") -> str:
    """Return the first names joined, with `…` in place of any others."""
    return separator.join([*names[:limit], "…"] if len(names) > limit else names)


def backticks_around(text: str, at_least: int = 3) -> str:
    """Return more backticks than `text` has in a row, so that it cannot end its own Markdown code."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def fenced(text: str, language: str = "") -> str:
    """Return the text as a Markdown code block."""
    fence = backticks_around(text)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def short_count(count: float) -> str:
    """A count in about four cells: 950, 9.5k, 212k, 1.2M."""
    if abs(count) < 999.5:
        return f"{count:.0f}"
    for suffix in "kMB":  # noqa: B007 - the last suffix tried is the answer
        count /= 1000
        if abs(count) < 999.5:
            break
    return f"{count:.{1 if abs(count) < 9.95 else 0}f}{suffix}"


def date_and_time(at: float) -> str:
    """A moment in local time: 2027-01-31 23:30."""
    return f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M}"


def clock_time(at: float, now: float) -> str:
    """A moment near `now` in local time: 23:30, or on another day 01-31 23:30."""
    is_today = date.fromtimestamp(at) == date.fromtimestamp(now)
    return datetime.fromtimestamp(at).strftime("%H:%M" if is_today else "%m-%d %H:%M")


def clock_duration(seconds: float) -> str:
    """A duration in whole seconds, as a stopwatch shows it: 0:07, 4:12, or from 100 minutes on, 3h."""
    minutes, rest = divmod(max(0, int(seconds)), 60)
    return f"{minutes}:{rest:02}" if minutes < 100 else short_duration(seconds)


def short_duration(seconds: float) -> str:
    """A duration in its largest whole unit: 40s, 5m, 3h, 12d."""
    for suffix, unit in (("d", 86_400), ("h", 3_600), ("m", 60)):
        if seconds >= unit:
            return f"{seconds // unit:.0f}{suffix}"
    return f"{max(seconds, 0):.0f}s"
