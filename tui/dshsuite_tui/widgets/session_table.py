"""The table of sessions."""

from operator import attrgetter
from pathlib import PurePath

from textual.content import Content

from dshsuite.control.sessions import Session, short_id, state_label
from dshsuite.i18n import _
from dshsuite.text import one_line, short_count
from dshsuite_tui.widgets.marks import gauge, moment, tier_label
from dshsuite_tui.widgets.table import Column, RowTable

_STATE_STYLES = {
    "waiting": "b $text-warning",
    "failed": "b $text-error",
    "working": "$text-success",
    "crashed": "$text-error",
    "unreadable": "$text-error",
    "ended": "$foreground-muted",
}


def title_of(session: Session) -> str:
    return session.title or short_id(session.id)


def project_of(session: Session) -> str:
    return one_line(PurePath(session.cwd or "").name)


def _state(session: Session) -> Content:
    return Content.styled(state_label(session.state), _STATE_STYLES.get(session.state, ""))


def _title(session: Session) -> Content:
    branch = f"{'  ' * (session.depth - 1)} └ " if session.depth else ""
    return Content.assemble((branch, "$foreground-muted"), title_of(session))


def _context(session: Session) -> Content:
    count = short_count(session.context_tokens).rjust(5)
    if not session.context_window:
        return Content(count)
    return gauge(session.context_tokens / session.context_window) + count


class SessionTable(RowTable[Session]):
    def __init__(self) -> None:
        columns: list[Column[Session]] = [
            Column(_("state"), _state, 8),
            Column(_("title"), _title, 20, grow=5),
            Column(_("project"), project_of, 9, grow=1, minor=2),
            Column(_("tier"), lambda session: tier_label(session.tier), 6),
            Column(_("model"), lambda session: session.model or "-", 15, grow=1),
            Column(_("context"), _context, 9, right=True, minor=1),
            Column(_("tokens"), lambda session: short_count(session.tokens), 6, right=True, minor=3),
            Column(
                _("active"),
                lambda session: moment(session.updated_at) if session.updated_at else "",
                8,
                right=True,
                minor=4,
            ),
        ]
        super().__init__(columns, attrgetter("id"), classes="pane")
