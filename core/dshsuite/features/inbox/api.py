"""What is unread, and which session needs the user next."""

from collections.abc import Iterable, Mapping

from dshsuite.contracts.control import Control
from dshsuite.contracts.session import Session, State, Unread
from dshsuite.features.inbox.tables import DismissedSessions, Mark, UnreadTurns

__all__ = ["Mark"]


def unread_marks(control: Control) -> dict[str, Mark]:
    return UnreadTurns(control.db).all()


def unread_of(mark: Mark | None, state: State) -> Unread | None:
    """Return what a session with this mark and state has for the user to read."""
    if mark is None or state in ("working", "waiting"):
        return None
    if mark == "open":
        return "news" if state == "crashed" else None
    return mark


def mark_read(control: Control, sessions: Iterable[Session]) -> None:
    """Take the sessions out of the inbox. In a read-only panel this does nothing."""
    read = [session.id for session in sessions if session.unread]
    if read and not control.readonly:
        turns = UnreadTurns(control.db)
        with control.db.transaction():
            for session in read:
                turns.mark(session, None)


def mark_unread(control: Control, session: Session) -> None:
    control.require_writable()
    UnreadTurns(control.db).mark(session.id, "news")


def dismissed_roots(control: Control, sessions: Mapping[str, Session]) -> frozenset[str]:
    """Return the ids of the dismissed sessions, without those that have done anything since."""
    return frozenset(
        id
        for id, updated_at in DismissedSessions(control.db).all().items()
        if id in sessions
        and sessions[id].updated_at <= updated_at
        and sessions[id].state not in ("working", "waiting")
    )


def set_dismissed(control: Control, root: Session, is_dismissed: bool) -> None:
    """Take a session out of the panel's list, or put it back. Its log is not touched."""
    control.require_writable()
    if is_dismissed:
        DismissedSessions(control.db).add(root.id, root.updated_at)
        mark_read(control, [root])
    else:
        DismissedSessions(control.db).remove(root.id)


def needing_user(sessions: Iterable[Session]) -> list[Session]:
    """Return the sessions that wait or are unread: waiting first, then questions, failures and the rest."""
    return sorted(
        (session for session in sessions if session.unread or session.state == "waiting"),
        key=lambda session: (
            session.state != "waiting",
            session.unread != "question",
            session.state not in ("failed", "crashed"),
        ),
    )
