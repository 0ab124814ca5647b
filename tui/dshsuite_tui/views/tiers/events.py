"""The pane that lists escalations, fallbacks, raised efforts and advice, over all sessions."""

import time
from collections.abc import Iterator

from textual import getters
from textual.app import ComposeResult
from textual.content import Content

from dshsuite.contracts.session import title_of
from dshsuite.features.routing.api import list_effects, list_events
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
        past = (
            entry_line(entry) + self._session_suffix(entry.session) for entry in list_events(self.app.control)
        )
        key = self.app.key_of("tiers.add", "+")
        empty = _("Nothing has failed. Press {key} on a tier to give it a fallback.", key=key)
        self.query_one(Text).show(Content("\n").join([*running, *past] or [Content.styled(empty, MUTED)]))

    def _running_effects(self) -> Iterator[Content]:
        sessions, now = self.app.snapshot.sessions, time.time()
        for session in (each for each in sessions if each.live):
            for effect in list_effects(self.app.control, session.id, now):
                yield Content.styled(effect, "b $text-accent") + self._session_suffix(session.id)

    def _session_suffix(self, id: str | None) -> Content:
        session = self.app.snapshot.by_id.get(id or "")
        return Content.styled(f" · {title_of(session, 40)}" if session else "", MUTED)
