"""Finds the events that the user should be alerted to. Subagents raise no alerts of their own."""

import time
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from dshsuite.client import HomeControl
from dshsuite.contracts.session import Session, title_of
from dshsuite.i18n import _
from dshsuite.store.journal import Journal
from dshsuite.text import one_line

Kind = Literal["waiting", "failed", "budget", "fallback", "finished"]
"""The most pressing first. Each is also a switch in the `alerts` settings."""

_JOURNAL_KINDS: dict[str, Kind] = {"fallback": "fallback", "budget": "budget", "repeat": "budget"}
"""The alert for a warning of each kind. After other levels the session waits or fails, which alerts too."""


class PanelAlert(NamedTuple):
    session: str
    title: str
    kind: Kind
    text: str


class AlertWatch:
    """Compares each list of sessions with the one before. The first list raises no alert."""

    def __init__(self, control: HomeControl) -> None:
        self._control = control
        self._since = time.time()
        self._sessions: Sequence[Session] | None = None
        self._roots: dict[str, Session] = {}
        self._last_entry = 0
        self.waiting = self.failed = 0
        """How many open sessions of the latest list are waiting, and how many have failed."""

    def new_alerts(self, sessions: Sequence[Session]) -> list[PanelAlert]:
        """Return the alerts since the last call, the most urgent first."""
        entries = Journal(self._control.db).since(self._last_entry)
        self._last_entry = entries[0].id if entries else self._last_entry
        is_first = self._sessions is None
        events = self._compare(sessions) if sessions is not self._sessions else []
        if is_first:
            return []
        roots = self._roots
        events += [
            (roots[entry.session], _JOURNAL_KINDS[entry.kind], str(entry.text))
            for entry in reversed(entries)
            if entry.kind in _JOURNAL_KINDS and entry.level == "warning" and entry.session in roots
        ]
        alerts = [
            PanelAlert(root.id, title_of(root, 40), kind, one_line(text))
            for root, kind, text in events
            if getattr(self._control.config.settings(root.scope).alerts, kind)
        ]
        return sorted(alerts, key=lambda alert: get_args(Kind).index(alert.kind))

    def _compare(self, sessions: Sequence[Session]) -> list[tuple[Session, Kind, str]]:
        known, self._sessions = self._roots, sessions
        self._roots = {session.id: session for session in sessions if not session.parent}
        states = [root.state for root in self._roots.values() if root.is_open]
        self.waiting, self.failed = states.count("waiting"), states.count("failed")
        busy = {session.scope.session for session in sessions if session.state == "working"}
        return [
            (root, kind, text)
            for root in self._roots.values()
            if root is not known.get(root.id)
            for kind, text in changes(known.get(root.id), root, self._since, busy=root.id in busy)
        ]


def changes(before: Session | None, now: Session, since: float, *, busy: bool) -> Iterator[tuple[Kind, str]]:
    """Yield the alerts for a session's change. `busy` says that it or one of its subagents still works."""
    was = before.state if before else None
    if now.state == "waiting" and was != "waiting":
        yield "waiting", str(now.remark or _("waits for you"))
    elif now.state == "crashed" and was in ("working", "waiting"):
        yield "failed", _("DSH stopped in the middle of a turn")
    elif now.turn_ended_at > max(since, before.turn_ended_at if before else 0):
        if now.turn_ending in ("error", "max-tokens"):
            yield "failed", _("failed: {error}", error=now.remark) if now.state == "failed" else _("failed")
        elif now.turn_ending in ("aborted", "interrupted") or now.state == "waiting":
            return  # DSH ends a crashed turn as interrupted when the session is opened again.
        elif now.unread == "question":
            yield "waiting", _("waits for your answer")
        elif not busy:
            yield "finished", f"{_('finished')}: {now.check.text}" if now.check else _("finished")
