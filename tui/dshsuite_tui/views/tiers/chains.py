"""The table of both tiers with their fallbacks, and the keys that change them."""

import time
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from textual import getters, on, work
from textual.binding import Binding, BindingType
from textual.content import Content

from dshsuite.contracts.models import Route, Tier
from dshsuite.features.providers.api import unusable_routes
from dshsuite.features.routing.api import countdown
from dshsuite.features.routing.api.chains import (
    Link,
    TierSettings,
    chain_of,
    count_users,
    list_links,
    list_other_resting,
    reordered_chain,
    retry_routes,
)
from dshsuite.i18n import _, ngettext
from dshsuite.text import one_line
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.base.ticker import Ticker
from dshsuite_tui.views.tiers.pickers import pick_route, save_chain
from dshsuite_tui.widgets.marks import MUTED, moment, tier_label
from dshsuite_tui.widgets.table import Column, RowTable


class ChainRow(NamedTuple):
    link: Link
    users: int
    """How many open sessions would send their next request to it."""
    time_left: str
    """How long the route still rests. As it changes each second, so does the row."""
    is_default: bool
    """False for a route that only a project or a session has."""
    unusable: str | None
    """Why the route cannot work, if DSH lacks its provider, key or model."""


def _position(row: ChainRow) -> Content:
    link = row.link
    if not row.is_default:
        return Content.styled(_("other"), MUTED)
    return Content.styled(f" ↳ {link.place}", MUTED) if link.place else tier_label(link.tier)


def _model(row: ChainRow) -> Content:
    route = row.link.route
    return Content.assemble(one_line(row.link.model), (f" {route.effort or ''}", MUTED))


def _provider(row: ChainRow) -> Content:
    return Content(one_line(row.link.route.provider)) or Content.styled(_("session's own"), MUTED)


def _health(row: ChainRow) -> Content:
    if row.unusable:
        return Content.styled(_("✕ unusable"), "$text-error")
    if row.link.cooldown:
        text = _("✕ {failure}, retry in {time}", failure=row.link.cooldown.label, time=row.time_left)
        return Content.styled(text, "$text-error")
    if row.users:
        text = ngettext("● serves {count} session", "● serves {count} sessions", row.users)
        return Content.styled(text, "$text-success")
    return Content.styled(_("○ standing by"), MUTED)


def _last_failure(row: ChainRow) -> Content:
    failed = row.link.last_failure
    if failed is None:
        return Content.styled("-", MUTED)
    message = one_line(failed.failure.message).removeprefix(failed.label).strip()
    return Content.assemble((f"{moment(failed.at)} ", MUTED), f"{failed.label} {message}")


class ChainTable(RowTable[ChainRow]):
    app = getters.app(BaseApp)

    BORDER_TITLE = _("Routes")
    HELP = _("Each tier's model, and below it the fallbacks that take over in turn when it fails.")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "edit", _("edit"), tooltip=_("choose another model"), id="tiers.edit"),
        Binding("plus", "add", _("fallback"), tooltip=_("add a fallback"), id="tiers.add"),
        Binding("x", "remove", _("remove"), tooltip=_("remove the fallback"), id="tiers.remove"),
        Binding("r", "retry", _("retry"), tooltip=_("try the failed routes again"), id="tiers.retry"),
        Binding("less_than_sign", "shift(-1)", _("try the route earlier"), show=False, id="tiers.earlier"),
        Binding("greater_than_sign", "shift(1)", _("try the route later"), show=False, id="tiers.later"),
    ]

    def __init__(self) -> None:
        columns: list[Column[ChainRow]] = [
            Column(_("tier"), _position, 6),
            Column(_("model"), _model, 27, grow=2),
            Column(_("provider"), _provider, 13, grow=1),
            Column(_("health"), _health, 20, grow=1),
            Column(_("last failure"), _last_failure, 12, grow=5, minor=1),
        ]
        super().__init__(
            columns, lambda row: (row.link.tier, row.link.route.target, row.link.place), classes="pane"
        )
        self._ticker = Ticker(self, self.reload)

    def reload(self) -> None:
        control, now = self.app.control, time.time()
        links = list_links(control, control.config.section(TierSettings), now)
        sessions = self.app.snapshot.sessions
        others = list_other_resting(control, links, sessions, now)
        unusable = unusable_routes(control, (link.route for link in (*links, *others)))
        users = count_users(control, links, sessions)

        def row_of(link: Link) -> ChainRow:
            time_left = countdown(link.cooldown.until - now) if link.cooldown else ""
            return ChainRow(link, users[link], time_left, link not in others, unusable.get(link.route))

        self.show([row_of(link) for link in (*links, *others)])
        self._ticker.tick_if(any(row.time_left for row in self.rows))

    def obstacles(self) -> dict[str, str]:
        found, row = {}, self.current
        if not any(each.time_left for each in self.rows):
            found["retry"] = _("No route is resting.")
        if row and row.is_default and not row.link.place:
            key = self.app.key_of("tiers.edit", "e")
            found["remove"] = _("A tier needs its first route. Press {key} to choose another.", key=key)
        return found

    @on(RowTable.Selected)
    def action_edit(self) -> None:
        if link := self._editable_link():
            self._pick(link.tier, link.place)

    def action_add(self) -> None:
        if link := self._editable_link():
            self._pick(link.tier, len(chain_of(self.app.control, link.tier)))

    def action_remove(self) -> None:
        if link := self._editable_link():
            chain = chain_of(self.app.control, link.tier)
            self._save(link.tier, chain[: link.place] + chain[link.place + 1 :], link.place - 1)

    def action_shift(self, places: int) -> None:
        link = self._editable_link()
        if link is None:
            return
        new_place = link.place + places
        chain = reordered_chain(self.app.control, link.tier, link.place, new_place)
        if chain:
            self._save(link.tier, chain, new_place)

    def action_retry(self) -> None:
        if current := self.current:
            resting = [row.link for row in self.rows if row.link.cooldown]
            links = [link for link in resting if link.tier == current.link.tier] or resting
            self.app.perform(lambda: retry_routes(self.app.control, links))

    def _editable_link(self) -> Link | None:
        """Return the link under the cursor if this table can change it. If it cannot, say why."""
        row = self.current
        if row and not row.is_default:
            self.app.warn(_("That route is set for one project or session. Change it in Settings."))
        return row.link if row and row.is_default else None

    @work(exclusive=True)
    async def _pick(self, tier: Tier, place: int) -> None:
        if route := await pick_route(self.app, tier, place):
            self._move_cursor_to(tier, route, place)

    def _save(self, tier: Tier, chain: Sequence[Route], place: int) -> None:
        if save_chain(self.app, tier, chain):
            self._move_cursor_to(tier, chain[place], place)

    def _move_cursor_to(self, tier: Tier, route: Route, place: int) -> None:
        self.reload()
        self.point_at((tier, route.target, place))
