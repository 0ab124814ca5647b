"""The top of the Why view: the bill in a few lines, and a chart of a session's context and cost."""

from collections.abc import Iterator, Sequence
from math import ceil

from textual.content import Content
from textual.widget import Widget

from dshsuite.features.history.api import Explanation, Step, charge_label, kind_label, remarks
from dshsuite.i18n import _
from dshsuite.pricing.money import format_cost, format_money
from dshsuite.text import short_count
from dshsuite_tui.widgets.charts import MAX_BAR_WIDTH, RISING
from dshsuite_tui.widgets.marks import MUTED

NAMED_PARTS = 4
LABEL_CELLS = 16


def overview_lines(found: Explanation) -> Iterator[Content]:
    totals, currency = found.totals, found.currency
    figures = {_("cost"): format_cost(totals.cost, totals.unpriced, currency)}
    if totals.spent:
        figures |= {charge_label(name): format_money(cost, currency) for name, cost in found.charges.items()}
    yield _figures(figures, "b")
    parts = found.ranked(found.parts)[:NAMED_PARTS]
    yield _figures({kind_label(kind): f"{found.fraction(share):.0%}" for kind, share in parts})
    if found.context:
        held = sorted(found.context.items(), key=lambda pair: -pair[1].tokens)
        context = {_("in context"): short_count(sum(share.tokens for _kind, share in held))}
        yield _figures(context | {kind_label(kind): short_count(share.tokens) for kind, share in held[:3]})
    yield Content.styled(" ".join(remarks(found)), MUTED)


def _figures(figures: dict[str, str], style: str = "") -> Content:
    return Content("   ").join(
        Content.assemble((f"{name} ", MUTED), (value, style)) for name, value in figures.items()
    )


class StepChart(Widget):
    """The size of the context above the cost of the requests. A cache break has a colour and a mark."""

    DEFAULT_CLASSES = "pane"
    BORDER_TITLE = _("Request by request")
    BORDER_SUBTITLE = _("each figure is the highest")

    _steps: Sequence[Step] = ()
    _currency = "USD"

    def show(self, found: Explanation) -> None:
        self.display = len(found.steps) > 1
        if (self._steps, self._currency) != (found.steps, found.currency):
            self._steps, self._currency = found.steps, found.currency
            self.refresh()

    def render(self) -> Content:
        width, height = self.content_size.width - LABEL_CELLS, (self.content_size.height - 1) // 2
        steps = self._steps
        if not steps or width < 1 or height < 1:
            return Content()
        count, cells = min(width, len(steps)), min(max(1, width // len(steps)), MAX_BAR_WIDTH)
        groups = [steps[len(steps) * at // count : len(steps) * (at + 1) // count] for at in range(count)]
        prompts = [float(max(step.prompt for step in group)) for group in groups]
        costs = [max(step.cost or 0 for step in group) for group in groups]
        broken = [any(step.is_break for step in group) for group in groups]
        dearest = format_money(
            max(costs) if any(step.cost is not None for step in steps) else None, self._currency
        )
        styles = ["$warning" if is_break else "$primary" for is_break in broken]
        marks = "".join(("^" if is_break else "").ljust(cells) for is_break in broken)
        return Content("\n").join(
            [
                *_bars(
                    f"{_('context')} {short_count(max(prompts))}",
                    prompts,
                    ["$secondary"] * count,
                    cells,
                    height,
                ),
                *_bars(f"{_('cost')} {dearest}", costs, styles, cells, height),
                _label(_("cache breaks") if any(broken) else "") + Content.styled(marks, "$text-warning"),
            ]
        )


def _bars(label: str, values: list[float], styles: list[str], cells: int, height: int) -> Iterator[Content]:
    eighths = [ceil(value / (max(values) or 1) * height * 8) for value in values]
    for level in reversed(range(height)):
        blocks = (RISING[min(8, max(0, top - level * 8))] * cells for top in eighths)
        yield Content.assemble(
            _label(label if level == height - 1 else ""), *zip(blocks, styles, strict=True)
        )


def _label(text: str) -> Content:
    return Content.styled(text, MUTED).truncate(LABEL_CELLS, pad=True)
