"""The Route pane: where the selected session's next request goes, and why."""

import time
from collections.abc import Iterator
from itertools import groupby

from textual.app import ComposeResult
from textual.content import Content

from dshsuite.contracts.questions import Decision
from dshsuite.contracts.session import Session
from dshsuite.features.providers.api import unusable_routes
from dshsuite.features.routing.api import (
    countdown,
    has_own_mode,
    is_pending,
    list_effects,
    next_decision,
    tier_name,
)
from dshsuite.features.routing.api.chains import Link, TierSettings, list_links
from dshsuite.features.routing.api.quotes import quote_mode
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.base.session_pane import SessionPane
from dshsuite_tui.base.ticker import Ticker
from dshsuite_tui.widgets.markdown import wrapped
from dshsuite_tui.widgets.marks import MUTED, field, tier_label
from dshsuite_tui.widgets.text import Text, set_subtitle, set_title

NARROWEST = 32
HINTED_MODES = ("strong", "cheap", "auto")
ERROR = "$text-error"
IN_USE = ("● ", "$text-success")
FAILED = ("✕ ", ERROR)
STANDING_BY = ("○ ", MUTED)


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
        control, now = self.app.control, time.time()
        tiers = control.config.section(TierSettings, session.scope)
        decision = next_decision(control, session.id) if session.live else None
        links = list_links(control, tiers, now, session.id)
        unusable = unusable_routes(control, (link.route for link in links))
        effects = list_effects(control, session.id, now)
        self.is_urgent = any(link.cooldown for link in links) and session.is_open
        self._ticker.tick_if(bool(effects) or any(link.cooldown for link in links))
        default = "" if has_own_mode(control, session) else _(" (default)")
        set_title(self, f"{_('Route')} · {_(tiers.mode)}{default}")
        keys = (f"{self.app.key_of(f'mode.{mode}', mode[0])} {_(mode)}" for mode in HINTED_MODES)
        set_subtitle(self, "" if control.readonly else "  ".join(keys))

        yield from self._summary(session, decision)
        yield from (Content.styled(effect, "$text-warning") for effect in effects)
        in_use_first = sorted(links, key=lambda link: not (decision and link.tier == decision.tier))
        for tier, chain in groupby(in_use_first, lambda link: link.tier):
            for link in chain:
                yield from _link_lines(link, decision, unusable.get(link.route), now)
            is_in_use = decision and decision.tier == tier
            quote = None if session.parent or is_in_use else quote_mode(control, session, tier)
            if quote:
                price = Content.styled(_("a switch {price}", price=quote.describe(session.currency)), MUTED)
                width = max(NARROWEST, self.content_size.width - 3)
                yield from (line.pad_left(2) for line in wrapped(price, width))
        if decision and not any(link.serves(decision) for link in links):
            yield field(_("session"), Content.assemble(IN_USE, one_line(decision.route.model)))

    def _summary(self, session: Session, decision: Decision | None) -> Iterator[Content]:
        """Yield the tier and its reason, or why the session has none."""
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


def _link_lines(link: Link, decision: Decision | None, unusable: str | None, now: float) -> Iterator[Content]:
    """Yield a route's line, and below it how long the route rests, if it does."""
    label, model = "" if link.place else tier_label(link.tier).plain, one_line(link.model)
    if link.cooldown and not (link.cooldown.is_refusal_elsewhere and link.serves(decision)):
        left = countdown(link.cooldown.until - now)
        yield field(label, Content.assemble(FAILED, model))
        yield _remark(_("failed ({failure}), retry in {time}", failure=link.cooldown.label, time=left), ERROR)
    elif decision and link.serves(decision):
        yield field(label, Content.assemble(IN_USE, model, (f" {decision.route.effort or ''}", MUTED)))
    elif unusable:
        yield field(label, Content.assemble(FAILED, model, (f" {unusable}", ERROR)))
    else:
        yield field(label, Content.assemble(STANDING_BY, model, (f" {link.route.effort or ''}", MUTED)))


def _remark(text: str, style: str) -> Content:
    return Content.styled(f"  {text}", style)
