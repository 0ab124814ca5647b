"""Bars drawn with block characters."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from math import ceil

from textual.content import Content
from textual.widget import Widget

_RISING = " ▁▂▃▄▅▆▇█"
MAX_BAR_WIDTH = 8


def sparkline(values: Sequence[float], top: float) -> str:
    """Its lowest block is the base line, which stands for nothing."""
    return "".join(_RISING[1 + ceil(7 * value / top)] for value in values)


def bar(fraction: float, cells: int) -> str:
    whole, half = divmod(ceil(fraction * cells * 2), 2)
    return "━" * whole + "╸" * half


class DayChart(Widget):
    """One bar for each day, or for several days where they would not fit."""

    DEFAULT_CLASSES = "pane"

    _shown: tuple[Mapping[date, float], date, date] | None = None

    def show(self, amounts: Mapping[date, float], first: date, last: date) -> None:
        if self._shown != (amounts, first, last):
            self._shown = amounts, first, last
            self.refresh()

    def render(self) -> Content:
        width, height = self.content_size
        if self._shown is None or width < 1 or height < 2:
            return Content()
        amounts, first, last = self._shown
        days = (last - first).days + 1
        span = ceil(days / width)
        bars = [0.0] * ceil(days / span)
        for day, amount in amounts.items():
            bars[(day - first).days // span] += amount
        pitch = min(width // len(bars), MAX_BAR_WIDTH)
        eighths = [ceil(amount / (max(bars) or 1) * (height - 1) * 8) for amount in bars]
        rows = (
            "".join(
                (_RISING[min(8, max(0, top - row * 8))] * max(1, pitch - 1)).ljust(pitch) for top in eighths
            )
            for row in reversed(range(height - 1))
        )
        axis = _axis(first, span, len(bars), pitch, "%m-%d" if days <= 366 else "%Y-%m")[:width]
        return Content.assemble(("\n".join(rows), "$primary"), "\n", (axis, "$foreground-muted"))


def _axis(first: date, span: int, bars: int, pitch: int, form: str) -> str:
    every = ceil((len(first.strftime(form)) + 3) / pitch)
    starts = (first + timedelta(number * span) for number in range(0, max(1, bars - every + 1), every))
    return "".join(day.strftime(form).ljust(every * pitch) for day in starts)
