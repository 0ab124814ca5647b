"""Which sessions the list shows, and the title that says so."""

from collections.abc import Callable
from typing import NamedTuple

from dshsuite.contracts.session import Session, project_of, state_label
from dshsuite.i18n import _, ngettext
from dshsuite_tui.views.sessions.table import state_word


class Choice(NamedTuple):
    filter: str
    """It searches every session, also those that are otherwise left out."""
    dismissed: frozenset[str]
    folds: bool
    """Whether to leave out the subagents that have ended."""
    kept: str | None
    """The subagent under the cursor, which stays when it ends."""


class Listing:
    def __init__(self, sessions: list[Session], choice: Choice, passes_filter: Callable[[str], bool]) -> None:
        self.sessions = self.rows = sessions
        self.choice = choice
        if choice.filter:
            self.rows = [each for each in sessions if passes_filter(self._searchable(each))]
        elif choice.dismissed:
            self.rows = [each for each in sessions if each.scope.session not in choice.dismissed]
        self._count = len(self.rows)
        if choice.folds and not choice.filter:
            self.rows = [
                each
                for each in self.rows
                if not each.depth or each.state != "ended" or each.id == choice.kept
            ]

    def title(self, unfolding_key: str) -> str:
        choice, count, folded = self.choice, self._count, self._count - len(self.rows)
        if choice.filter:
            total = len(self.sessions)
            return _("Sessions {shown} of {count} /{filter}", shown=count, count=total, filter=choice.filter)
        title = _("Sessions {count}", count=count)
        if choice.dismissed:
            title = _("Sessions {count} · {hidden} dismissed", count=count, hidden=len(choice.dismissed))
        if folded:
            title += " · " + ngettext(
                "{key} shows {count} ended subagent",
                "{key} shows {count} ended subagents",
                folded,
                key=unfolding_key,
            )
        return title

    def _searchable(self, session: Session) -> str:
        marks = (session.unread and _("unread"), session.id in self.choice.dismissed and _("dismissed"))
        states = (state_word(session), state_label(session.state), *marks)
        fields = (session.id, session.title, project_of(session), *states, session.tier, session.model)
        return " ".join(field for field in fields if field)
