"""Where the selected session's next request goes, and why."""

import time
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.content import Content

from dshsuite.contracts.questions import Decision
from dshsuite.contracts.session import Session
from dshsuite.features.routing.api import (
    countdown,
    has_own_mode,
    is_pending,
    list_effects,
    next_decision,
    tier_name,
)
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.base.session_pane import SessionPane
from dshsuite_tui.base.ticker import Ticker
from dshsuite_tui.widgets.marks import MUTED, field, tier_label
from dshsuite_tui.widgets.text import Text

if TYPE_CHECKING:
    from dshsuite.features.routing.api.chains import Link

IN_USE = ("● ", "$text-success")


class RoutePane(SessionPane):
    BORDER_TITLE = _("Route")
    HELP = _("Where the selected session's next request goes, and why. ● is in use, and ✕ has failed.")

    def __init__(self) -> None:
        super().__init__()
        self._ticker = Ticker(self, lambda: self.show(self.app.selected_session))

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, session: Session | None) -> None:
        self.query_one(Text).show(Content("\n").join(self._lines(session)) if session else "")

    def _lines(self, session: Session) -> Iterator[Content]:
        # They load the settings models, which the first frame can do without.
        from dshsuite.features.providers.api import unusable_routes
        from dshsuite.features.routing.api.chains import list_links
        from dshsuite.features.routing.api.quotes import quote_mode

        control, now = self.app.control, time.time()
        tiers = control.config.settings(session.scope).tiers
        decision = next_decision(control, session.id) if session.live else None
        links = list_links(control, tiers, now, session.id)
        unusable = unusable_routes(control, (link.route for link in links))
        effects = list_effects(control, session.id, now)
        self._ticker.tick_if(bool(effects) or any(link.cooldown for link in links))
        yield from self._summary(session, decision)
        for effect, until in effects:
            yield Content.styled(f"{effect} {countdown(until - now)}", "$text-warning")
        own = has_own_mode(control, session)
        yield field(_("mode"), Content.assemble(_(tiers.mode), ("" if own else _(" (default)"), MUTED)))
        for tier, chain in groupby(links, lambda link: link.tier):
            for link in chain:
                label = "" if link.place else tier_label(tier).plain
                yield field(label, _link(link, decision, unusable.get(link.route), now))
            if not session.parent and (quote := quote_mode(control, session, tier)):
                yield Content.styled(f"  {quote.describe(session.currency)}", MUTED)
        if decision and not any(link.serves(decision) for link in links):
            yield field(_("own"), Content.assemble(IN_USE, one_line(decision.route.model)))

    def _summary(self, session: Session, decision: Decision | None) -> Iterator[Content]:
        if session.remark:
            yield Content.styled(str(session.remark), "$text-warning")
        if is_pending(self.app.control, session):
            yield Content.styled(_("saved; waiting for the engine"), "$text-warning")
        elif decision:
            head = tier_label(decision.tier) if decision.tier else Content(str(tier_name(decision)))
            yield Content.assemble(head.stylize("b"), f": {decision.reason}")
            yield from (Content.styled(str(note), "$text-warning") for note in decision.notes)
        elif session.is_open:
            yield Content.styled(_("unrouted: its DSH runs without dshsuite"), "$text-warning")
        else:
            yield Content.styled(_("closed; it resumes in this mode"), MUTED)


def _link(link: "Link", decision: Decision | None, unusable: str | None, now: float) -> Content:
    name = one_line(link.model)
    if link.cooldown:
        left = countdown(link.cooldown.until - now)
        return Content.assemble(
            ("✕ ", "$text-error"), name, (f" {link.cooldown.label} {left}", "$text-error")
        )
    if decision and link.serves(decision):
        return Content.assemble(IN_USE, name, (f" {decision.route.effort or ''}", MUTED))
    if unusable:
        return Content.assemble(("✕ ", "$text-error"), name, (f" {unusable}", "$text-error"))
    return Content.assemble(("○ ", MUTED), name, (f" {link.route.effort or ''}", MUTED))
