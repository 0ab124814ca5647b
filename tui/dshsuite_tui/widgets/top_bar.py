"""The line at the top of every view."""

from textual import getters
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content

from dshsuite.i18n import _, ngettext
from dshsuite_tui.app import SuiteApp
from dshsuite_tui.feed import Snapshot
from dshsuite_tui.screens import VIEWS
from dshsuite_tui.widgets.text import Text


class TopBar(HorizontalGroup):
    app = getters.app(SuiteApp)

    def compose(self) -> ComposeResult:
        yield Text("dshsuite", id="brand")
        for number, view in enumerate(VIEWS, 1):
            label = Content.assemble((f"{number} ", "dim"), view.title)
            yield Tab(label, name=view.name, classes="-current" if view.name == self.app.current_mode else "")
        yield Text(id="status")

    def show(self, snapshot: Snapshot) -> None:
        parts = []
        if self.app.demo:
            parts.append(Content.styled(_("scripted demo"), "$text-accent"))
        if self.app.control.readonly:
            parts.append(Content.styled(_("read-only"), "$text-warning"))
        if snapshot.indexing and snapshot.indexing[1]:
            parts.append(
                Content(
                    _("reading logs {done}/{total}", done=snapshot.indexing[0], total=snapshot.indexing[1])
                )
            )
        lamp = ("● ", "$text-success") if snapshot.hosts else ("○ ", "$foreground-muted")
        parts.append(Content.assemble(lamp, ngettext("{count} host", "{count} hosts", snapshot.hosts)))
        self.query_one("#status", Text).show(Content(" · ").join(parts))


class Tab(Text):
    def on_click(self) -> None:
        self.app.switch_mode(self.name or "")
