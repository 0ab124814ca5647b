"""The chart of net tokens saved over time."""

from math import ceil

from textual.content import Content
from textual.widget import Widget

from dshsuite.features.savings.api import SavingsReport
from dshsuite_tui.widgets.charts import RISING

_FALLING = " ▔▔▀▀▀███"


class NetChart(Widget):
    """Draws a running total: gains above the zero line, and losses below it."""

    DEFAULT_CLASSES = "pane"

    _report: SavingsReport | None = None

    def show(self, report: SavingsReport) -> None:
        self._report = report
        self.refresh()

    def render(self) -> Content:
        width, height = self.content_size
        if self._report is None or width < 3 or height < 2:
            return Content()
        totals = self._report.running_net(width)
        gain, loss = max(totals), -min(totals)
        above = round(height * gain / (gain + loss or 1))
        above = min(max(above, gain > 0), height - (loss > 0))
        eighth = max(gain / (above or 1), loss / (height - above or 1), 1) / 8

        def row(blocks: str, sign: int, distance: int) -> str:
            eighths = (ceil(sign * total / eighth) - 8 * distance for total in totals)
            return "".join(blocks[min(8, max(0, filled))] for filled in eighths)

        return Content("\n").join(
            [
                *(Content.styled(row(RISING, 1, level), "$success") for level in reversed(range(above))),
                *(Content.styled(row(_FALLING, -1, level), "$warning") for level in range(height - above)),
            ]
        )
