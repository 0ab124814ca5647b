"""The table of sessions."""

from operator import attrgetter
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from dshsuite.contracts.session import Session, project_of, state_label, title_of
from dshsuite.i18n import _
from dshsuite.pricing.money import format_cost, format_money
from dshsuite.text import short_count
from dshsuite_tui.widgets.charts import sparkline
from dshsuite_tui.widgets.marks import MUTED, UNREAD, moment, tier_label
from dshsuite_tui.widgets.table import AS_SHOWN, Column, RowTable

GAUGE_CELLS = 4
SMALLEST_LOSS = 0.0005
BUSY_CALLS = 10
"""The calls in a minute that the activity chart draws at full height, unless a minute has more."""

_STATE_STYLES = {
    "waiting": "b $text-warning",
    "failed": "b $text-error",
    "working": "$text-success",
    "crashed": "$text-error",
    "unreadable": "$text-error",
    "ended": MUTED,
}


def state_word(session: Session) -> str:
    return _state(session).plain


def _state(session: Session) -> Content:
    if session.held_until:
        return Content.styled(_("held"), MUTED)
    if session.unread == "question":
        return Content.styled(_("asks"), _STATE_STYLES["waiting"])
    if session.unread and session.state in ("idle", "ended") and session.turn_ending == "completed":
        return Content.styled(_("finished"), "$text-primary")
    return Content.styled(state_label(session.state), _STATE_STYLES.get(session.state, ""))


def _title(session: Session) -> Content:
    branch = f"{'  ' * (session.depth - 1)} └ " if session.depth else ""
    if session.unread:
        return Content.assemble((f"{UNREAD} ", "$text-primary"), (title_of(session), "b"))
    is_past = session.depth and session.state == "ended"
    return Content.assemble((branch, MUTED), (title_of(session), MUTED if is_past else ""))


def _check(session: Session) -> Content:
    check = session.shown_check
    if check is None:
        return Content()
    if check.is_success:
        return Content.styled("✓", "$text-success")
    if check.outcome == "flagged":
        return Content.styled("!", "b $text-warning")
    has_failed = check.outcome == "failed" or check.needs_user
    return Content.styled("✕", "$text-error") if has_failed else Content.styled("○", MUTED)


def _state_and_check(session: Session) -> Content:
    return _state(session).truncate(8, ellipsis=True, pad=True) + " " + _check(session)


def _context(session: Session) -> Content:
    count = short_count(session.context_tokens).rjust(5)
    if not session.context_window:
        return Content(count)
    filled = min(GAUGE_CELLS, round(GAUGE_CELLS * session.context_tokens / session.context_window))
    free = GAUGE_CELLS - filled
    return Content.assemble(("█" * filled, "$text-primary"), ("░" * free, "$foreground 25%"), count)


def _model(session: Session) -> Content:
    return Content.assemble(session.model or "-", (" ↓" if session.on_fallback else "", "$text-warning"))


def _cost(session: Session) -> str:
    is_pending = session.cost is None and not session.unpriced
    return "" if is_pending else format_cost(session.cost, session.unpriced, session.currency)


def _trimming(session: Session) -> str:
    """Return how shorter tool results changed the cost: a saving of a fifth is `-20%`.

    A loss is shown in money. As a share of a session that has only begun, a few tokens would be `+100%`.
    """
    if session.saved is None or session.cost is None:
        return ""
    if session.saved >= 0:
        return f"{-round(100 * session.saved)}%"
    added = session.cost * -session.saved / (1 - session.saved)
    return f"+{format_money(added, session.currency)}" if added >= SMALLEST_LOSS else ""


def _activity(session: Session) -> Content:
    """Return a chart of the calls in each recent minute, or else when the session was last active."""
    if session.activity:
        top = max(*session.activity, BUSY_CALLS)
        return Content.styled(sparkline(session.activity, top), "$text-primary")
    return Content.styled(moment(session.updated_at) if session.updated_at else "", MUTED)


class SessionTable(RowTable[Session]):
    HELP = _(
        "Every session, with those that need you first. ◆ marks the unread.\n"
        "state: with its check, ✓ passed, ✕ failed, ! flagged, ○ still to run\n"
        "tier: of the next request · model: of the last, ↓ if a fallback\n"
        "cost: with + if some calls have no price\n"
        "trimming: how shorter tool results changed the cost\n"
        "activity: model calls in each of the last minutes"
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", _("open"), tooltip=_("open the conversation"), id="row.open")
    ]

    def __init__(self) -> None:
        columns: list[Column[Session]] = [
            Column(_("state"), _state_and_check, 10, order=AS_SHOWN),
            Column(_("title"), _title, 28, grow=5, order=lambda session: session.title.casefold()),
            Column(_("project"), project_of, 9, grow=1, minor=1, order=lambda session: session.cwd or ""),
            Column(_("tier"), lambda session: tier_label(session.tier), 6, order=AS_SHOWN),
            Column(_("model"), _model, 15, order=AS_SHOWN),
            Column(_("context"), _context, 9, right=True, minor=3, order=attrgetter("context_tokens")),
            Column(_("cost"), _cost, 8, right=True, order=lambda session: session.cost or 0),
            Column(_("trimming"), _trimming, 8, right=True, minor=4, order=lambda row: row.saved or 0),
            Column(_("activity"), _activity, 8, right=True, minor=2, order=attrgetter("updated_at")),
        ]
        super().__init__(columns, attrgetter("id"), classes="pane")

    def text_of(self, row: Session) -> str:
        return row.id
