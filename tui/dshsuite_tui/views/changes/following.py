"""Reads a session's changes in a thread, for a widget that is told of every change in the panel."""

import sqlite3
from collections.abc import Callable

from textual.widget import Widget

from dshsuite.contracts.control import Control
from dshsuite.contracts.session import Session
from dshsuite.errors import Refusal
from dshsuite.features.checkpoints.api import Caveat, ChangeFollower, ChangeOverview, record_of
from dshsuite.i18n import phrase

Wanted = tuple[ChangeFollower, int | None]


class OverviewReader:
    """One read runs at a time. What is asked for meanwhile is read once that has ended."""

    def __init__(self, owner: Widget, show: Callable[[ChangeOverview], object]) -> None:
        self.follower: ChangeFollower | None = None
        self._owner, self._show = owner, show
        self._wanted: Wanted | None = None
        self._is_reading = self._is_due = False

    def follow(self, control: Control, session: Session) -> ChangeFollower | None:
        """Turn to a session. Returns its new follower, or None if it was followed already."""
        if self.follower and self.follower.record.session == session.root:
            return None
        self.follower = ChangeFollower(record_of(control, session))
        return self.follower

    def forget(self) -> None:
        self.follower = self._wanted = None

    def request(self, turn: int | None = None) -> None:
        if self.follower:
            self._wanted, self._is_due = (self.follower, turn), True
            self._start()

    def _start(self) -> None:
        wanted = self._wanted
        if wanted and self._is_due and not self._is_reading:
            self._is_reading, self._is_due = True, False
            self._owner.run_worker(lambda: self._read(wanted), group="changes", thread=True)

    def _read(self, wanted: Wanted) -> None:
        follower, turn = wanted
        try:
            overview = follower.overview(turn)
        except (Refusal, OSError, sqlite3.Error) as error:
            overview = ChangeOverview(turn, caveats=[Caveat(None, phrase("{error}", error=error), True)])
        self._owner.call_later(self._finish, wanted, overview)

    def _finish(self, wanted: Wanted, overview: ChangeOverview) -> None:
        self._is_reading = False
        if wanted == self._wanted:
            self._show(overview)
        self._start()
