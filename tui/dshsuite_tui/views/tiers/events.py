"""Escalations, fallbacks, raised efforts and advice, over all sessions."""

import time
from collections.abc import Iterator

from textual import getters
from textual.app import ComposeResult
from textual.content import Content

from dshsuite.contracts.session import title_of
from dshsuite.features.routing.api import countdown, list_effects, list_events
from dshsuite.i18n import _
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.base.ticker import Ticker
from dshsuite_tui.views.sessions.timeline import entry_line
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Scroll, Text


class EventPane(Scroll):
    app = getters.app(BaseApp)

    BORDER_TITLE = _("Escalations and fallbacks")
    HELP = _("Why sessions left their usual route, the latest first.")
    DEFAULT_CLASSES = "pane"

    def __init__(self) -> None:
        super().__init__()
        self._ticker = Ticker(self, self.reload)

    def compose(self) -> ComposeResult:
        yield Text()

    def reload(self) -> None:
        running = list(self._running_effects())
        self._ticker.tick_if(bool(running))
        past = (entry_line(entry) + self._whose(entry.session) for entry in list_events(self.app.control))
        key = self.app.key_of("tiers.add", "+")
        empty = Content.styled(
            _("Nothing has failed. Press {key} on a tier to give it a fallback.", key=key), MUTED
        )
        self.query_one(Text).show(Content("\n").join([*running, *past] or [empty]))

    def _running_effects(self) -> Iterator[Content]:
        control, now = self.app.control, time.time()
        for session in self.app.snapshot.sessions:
            for effect, until in list_effects(control, session.id, now) if session.live else ():
                line = Content.styled(f"{countdown(until - now):>5} {effect}", "b $text-accent")
                yield line + self._whose(session.id)

    def _whose(self, id: str | None) -> Content:
        session = self.app.snapshot.by_id.get(id or "")
        return Content.styled(f" · {title_of(session, 40)}" if session else "", MUTED)
