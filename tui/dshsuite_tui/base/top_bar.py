"""The line at the top of every view."""

from textual import getters
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widget import Widget

from dshsuite.i18n import _, ngettext
from dshsuite.pricing.money import format_cost
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.feed import Snapshot
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Text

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
        parts = [_hosts(snapshot.hosts)]
        if self.app.control.readonly:
            parts.append(_styled("$text-warning", _("read-only"), _("read-only"), _("r/o")))
        if snapshot.indexing and snapshot.indexing[1]:
            done, total = snapshot.indexing
            counted = _("reading logs {done}/{total}", done=done, total=total)
            parts.append(_styled("", counted, counted, _("logs {share:.0%}", share=done / total)))
        elif snapshot.today:
            cost = format_cost(snapshot.today.cost, snapshot.today.unpriced, snapshot.currency)
            dated = _("today {cost}", cost=cost)
            parts.append(_styled("", dated, dated, cost))
        if self.app.demo:
            parts.append(_styled("$text-accent", _("scripted demo"), _("scripted")))
        self.query_one(StatusLine).show(parts)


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
        lines = [
            Content(gap).join(part[min(brevity, len(part) - 1)] for part in self._parts[dropped:])
            for dropped in range(len(self._parts))
            for brevity, gap in enumerate((" · ", " ", " "))
        ]
        return next((line for line in lines if line.cell_length <= self.content_size.width), Content())


def _styled(style: str, *texts: str) -> Wordings:
    return tuple(Content.styled(text, style) for text in texts)


def _hosts(count: int) -> Wordings:
    lamp = Content.styled("●", "$text-success") if count else Content.styled("○", MUTED)
    return lamp + " " + ngettext("{count} host", "{count} hosts", count), lamp
