"""Where the selected session's next request goes, and why."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.content import Content

from dshsuite.control.sessions import Session
from dshsuite.control.tiers import is_pending
from dshsuite.features.routing.status import RoutingStatus
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.widgets.marks import tier_label
from dshsuite_tui.widgets.session_pane import SessionPane
from dshsuite_tui.widgets.text import Text


class RoutePane(SessionPane):
    BORDER_TITLE = _("Route")

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, session: Session | None) -> None:
        self.query_one(Text).show(Content("\n").join(self._lines(session)) if session else "")

    def _lines(self, session: Session) -> Iterator[Content]:
        control = self.app.control
        tiers = control.config.settings(session.scope).tiers
        decision = RoutingStatus(control.db).of(session.id) if session.live else None
        if session.remark:
            yield Content.styled(str(session.remark), "$text-warning")
        if is_pending(control, session):
            yield Content.styled(_("saved; waiting for the engine"), "$text-warning")
        elif decision:
            head = tier_label(decision.tier) if decision.tier else Content(_("unrouted"))
            yield Content.assemble(head.stylize("b"), f": {decision.reason}")
            yield from (Content.styled(str(note), "$text-warning") for note in decision.notes)
        elif session.is_open:
            yield Content.styled(_("unrouted: its DSH runs without dshsuite"), "$text-warning")
        else:
            yield Content.styled(_("closed; the mode holds when it resumes"), "$foreground-muted")
        own = control.config.source("tiers.mode", session.scope) == "session"
        yield _field(
            _("mode"), Content.assemble(tiers.mode, ("" if own else _(" (default)"), "$foreground-muted"))
        )
        for tier in ("strong", "cheap"):
            in_use = decision is not None and decision.tier == tier
            route = decision.route if decision and in_use else tiers.of(tier)
            lamp = ("● ", "$text-success") if in_use else ("○ ", "$foreground-muted")
            yield _field(
                tier_label(tier).plain,
                Content.assemble(
                    lamp, one_line(route.model), (f" {route.effort or ''}", "$foreground-muted")
                ),
            )
        if decision and not decision.tier:
            yield _field(_("own"), Content.assemble(("● ", "$text-success"), one_line(decision.route.model)))


def _field(name: str, value: Content) -> Content:
    return Content.styled(name, "$foreground-muted").truncate(8, pad=True) + value
