"""Bars drawn with block characters."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from math import ceil

from textual.content import Content
from textual.widget import Widget

from dshsuite_tui.widgets.marks import MUTED

RISING = " ▁▂▃▄▅▆▇█"
MAX_BAR_WIDTH = 8


def sparkline(values: Sequence[float], top: float) -> str:
    """Return a block for each value. Zero shows as a base line, and `top` stays below the row above."""
    return "".join(RISING[1 + ceil(5 * value / top)] for value in values)


def bar(fraction: float, cells: int) -> str:
    """Return a horizontal bar, in steps of half a cell."""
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
        days_per_bar = ceil(days / width)
        bars = [0.0] * ceil(days / days_per_bar)
        for day, amount in amounts.items():
            bars[(day - first).days // days_per_bar] += amount
        pitch = min(width / len(bars), MAX_BAR_WIDTH)
        widths = [int((number + 1) * pitch) - int(number * pitch) for number in range(len(bars))]
        eighths = [ceil(amount / (max(bars) or 1) * (height - 1) * 8) for amount in bars]

        def row(level: int) -> str:
            blocks = (RISING[min(8, max(0, top - level * 8))] for top in eighths)
            return "".join(
                (block * (cells if pitch < 2 else int(pitch) - 1)).ljust(cells)
                for block, cells in zip(blocks, widths, strict=True)
            )

        date_format = "%m-%d" if days <= 366 else "%Y-%m"
        labels = [
            (first + timedelta(number * days_per_bar)).strftime(date_format) for number in range(len(bars))
        ]
        picture = "\n".join(map(row, reversed(range(height - 1))))
        return Content.assemble((picture, "$primary"), "\n", (_axis(labels, pitch, width), MUTED))


def _axis(labels: list[str], pitch: float, width: int) -> str:
    """Return a line of as many labels as fit, each starting under its bar."""
    line = ""
    for number in range(0, len(labels), ceil((len(labels[0]) + 3) / pitch)):
        longer = line.ljust(int(number * pitch)) + labels[number]
        if len(longer) <= width:
            line = longer
    return line
