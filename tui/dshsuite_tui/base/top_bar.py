"""The line at the top of every view."""

from collections.abc import Iterator

from textual import getters
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widget import Widget

from dshsuite.client.gauges import Gauge, limits_of
from dshsuite.i18n import _, ngettext
from dshsuite.pricing.bills import Totals
from dshsuite.pricing.money import format_cost
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.feed import Snapshot
from dshsuite_tui.widgets.marks import MUTED, UNREAD
from dshsuite_tui.widgets.text import Text

NEARLY_SPENT = 0.8

Wordings = tuple[Content, ...]
"""Ways to say one thing, from the longest to the shortest."""


class TopBar(HorizontalGroup):
    app = getters.app(BaseApp)

    def compose(self) -> ComposeResult:
        yield Text("dshsuite", id="brand")
        for number, (name, title) in enumerate(self.app.TAB_TITLES.items(), 1):
            label = Content.assemble((f"{number} ", "dim"), title)
            yield Tab(label, name=name, classes="-current" if name == self.app.current_mode else "")
        yield StatusLine(id="status")

    def show(self, snapshot: Snapshot) -> None:
        waiting = sum(session.state == "waiting" for session in snapshot.inbox)
        unread = len(snapshot.inbox) - waiting
        parts = [_hosts(snapshot.hosts)]
        if unread:
            worded = _("{count} unread", count=unread)
            parts.append(_styled("$text-primary", worded, worded, f"{UNREAD}{unread}"))
        if waiting:
            worded = _("{count} waiting", count=waiting)
            parts.append(_styled("b $text-warning", worded, worded, worded, f"!{waiting}"))
        if self.app.control.readonly:
            parts.append(_styled("$text-warning", _("read-only"), _("read-only"), _("r/o")))
        if snapshot.indexing and snapshot.indexing[1]:
            done, total = snapshot.indexing
            counted = _("reading logs {done}/{total}", done=done, total=total)
            parts.append(_styled("", counted, counted, _("logs {share:.0%}", share=done / total)))
        elif snapshot.today:
            parts.append(_spending(snapshot.today, snapshot.currency, self._fullest_gauge(snapshot)))
        self.query_one(StatusLine).show(parts)

    def _fullest_gauge(self, snapshot: Snapshot) -> Gauge | None:
        """Return the daily budget or that of the selected session, whichever is nearer its limit."""
        if snapshot.indexing or not snapshot.today:  # The first rows do not wait for the settings to load.
            return None
        limits = limits_of(self.app.control, [self.app.selected_scope])
        return next(iter(limits.gauges(snapshot.today.cost, snapshot.sessions)), None)


class Tab(Text):
    ALLOW_SELECT = False
    app = getters.app(BaseApp)

    def on_click(self) -> None:
        self.app.action_open_view(self.name or "")


class StatusLine(Widget):
    """Shows the longest wording that fits beside the tabs. If none does, it drops parts from the left."""

    _parts: tuple[Wordings, ...] = ()

    def show(self, parts: list[Wordings]) -> None:
        if repr(tuple(parts)) != repr(self._parts):  # Contents that differ only in style compare as equal.
            self._parts = tuple(parts)
            self.refresh()

    def render(self) -> Content:
        lines = (line for start in range(len(self._parts)) for line in _ever_shorter(self._parts[start:]))
        return next((line for line in lines if line.cell_length <= self.content_size.width), Content())


def _ever_shorter(parts: tuple[Wordings, ...]) -> Iterator[Content]:
    """Yield the line in full, and then with one part after the other in its next shorter wording."""
    chosen = [part[0] for part in parts]
    yield Content(" · ").join(chosen)
    for brevity in range(1, max(map(len, parts))):
        for place, part in enumerate(parts):
            chosen[place] = part[min(brevity, len(part) - 1)]
            yield Content("  ").join(chosen)
    yield Content(" ").join(chosen)


def _spending(today: Totals, currency: str, gauge: Gauge | None) -> Wordings:
    cost = format_cost(today.cost, today.unpriced, currency)
    dated = _("today {cost}", cost=cost)
    if gauge is None:
        return _styled("", dated, dated, cost)
    style = "$text-error" if gauge.share >= 1 else "$text-warning" if gauge.share >= NEARLY_SPENT else ""
    full, short = gauge.describe(currency), f"{gauge.bar} {gauge.percent}"
    if gauge.session:
        return _styled(style, f"{dated} · {full}", full, f"{gauge.name} {short}", short)
    return _styled(style, full, f"{dated} {short}", f"{cost} {short}", short)


def _styled(style: str, *texts: str) -> Wordings:
    return tuple(Content.styled(text, style) for text in texts)


def _hosts(count: int) -> Wordings:
    lamp = Content.styled("●", "$text-success") if count else Content.styled("○", MUTED)
    return lamp + " " + ngettext("{count} host", "{count} hosts", count), lamp
