"""Which sessions are open at this moment, and so what state each is in."""

import time
from typing import Self

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.contracts.hosts import live_sessions
from dshsuite.contracts.session import State
from dshsuite.i18n import Phrase, phrase
from dshsuite.logs.follow import Log
from dshsuite.logs.locks import locked_inodes
from dshsuite.store.live import LiveSession, LiveSessions

GUESS_SECONDS = 300
"""Where locks cannot be seen, an unfinished turn this recent counts as working."""


class Presence(Struct, frozen=True):
    """The locks, live sessions and needs at one moment."""

    now: float
    locks: set[int] | None
    """The inodes of the session locks that are held. None if the system does not report them."""
    live: dict[str, LiveSession]
    needs: dict[str, Phrase]

    @classmethod
    def of(cls, control: HomeControl, locks: set[int] | None = None) -> Self:
        locks = locked_inodes() if locks is None else locks
        live, needs = live_sessions(control), LiveSessions(control.db).needs()
        return cls(time.time(), locks, live, {key: needs[key] for key in needs.keys() & live.keys()})

    def is_open(self, log: Log) -> bool:
        summary = log.summary
        if self._is_guess(log):
            return summary.turn_open and self.now - summary.updated_at < GUESS_SECONDS
        return summary.header.id in self.live or log.lock_inode in (self.locks or ())

    def state_of(self, log: Log) -> tuple[State, Phrase | None]:
        """Return the state and a remark: what the session waits for, why it failed, or its log's problem."""
        summary, is_open, need = log.summary, self.is_open(log), self.needs.get(log.summary.header.id)
        if log.problem and log.offset == 0:
            return "unreadable", log.problem
        if need or (is_open and summary.awaiting):
            return "waiting", need or phrase("waits for your answer")
        if summary.turn_open:
            guess = phrase("the state is a guess") if self._is_guess(log) else None
            return "working" if is_open else "crashed", log.problem or guess
        if summary.error:
            return "failed", phrase("{text}", text=summary.error)
        return "idle" if is_open else "ended", log.problem

    def _is_guess(self, log: Log) -> bool:
        return (self.locks is None or log.lock_inode is None) and log.summary.header.id not in self.live
