"""The widget that follows one session from moment to moment."""

import time

from textual import getters, work
from textual.content import Content
from textual.widget import Widget

from dshsuite.client.progress import Progress, ProgressWatch
from dshsuite.contracts.session import Session
from dshsuite.logs.follow import Log
from dshsuite.logs.latest import LatestTurn, read_latest_turn
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.views.now.lines import held_lines, logged_progress, resting_lines, todo_lines, working_lines

POLL_SECONDS = 0.08
SETTLE_SECONDS = 0.05
"""A log is read once the cursor has rested this long, so that a held key stays quick."""


class Activity(Widget):
    """Fills its room with what a session is doing. DSH streams it only while this is on screen."""

    app = getters.app(BaseApp)

    def __init__(self, *, with_history: bool = True) -> None:
        """With `with_history`, the last reply or the calls that have ended fill any spare room."""
        super().__init__()
        self._with_history = with_history
        self._session: Session | None = None
        self._turn = LatestTurn()
        self._progress: Progress | None = None
        self._watch: ProgressWatch | None = None
        self._is_reading = False
        self._second = 0

    def on_mount(self) -> None:
        self._timer = self.set_interval(POLL_SECONDS, self._poll, pause=True)

    def on_unmount(self) -> None:
        self._stop_watching()

    def on_show(self) -> None:
        self._timer.resume()

    def show(self, session: Session | None) -> None:
        """Turn to a session, or take in its latest state."""
        before, self._session = self._session, session
        if not (before and session and before.id == session.id):
            self._stop_watching()
            self._turn = LatestTurn()
        if session != before:
            self.refresh()
        self._timer.resume()
        log = self._log()
        if log and not self._turn.is_current(log) and not self._is_reading:
            self._is_reading = True
            self.set_timer(SETTLE_SECONDS, self._start_reading)

    def render(self) -> Content:
        session, (width, height) = self._session, self.content_size
        if session is None or width < 1:
            return Content()
        if session.held_until:
            return Content("\n").join(held_lines(session.held_until, self.app.key_of("hold", "h"), width))
        progress = self._progress
        if progress is None and session.state == "working":
            progress = logged_progress(session, self._turn)
        todos = todo_lines(self._turn.todos, min(height // 2 if height > 6 else 1, height - 2))
        room = height - len(todos)
        turn = self._turn if self._with_history else LatestTurn(cwd=self._turn.cwd)
        if progress and session.state != "waiting":
            lines = working_lines(progress, turn, time.time(), width, room)
        else:
            lines = resting_lines(session, turn, width, room)
        return Content("\n").join([*lines, *[Content()] * (room - len(lines)), *todos])

    def _poll(self) -> None:
        session = self._session
        if not (session and session.is_open and self.screen.is_current and self.is_on_screen):
            self._stop_watching()
            self._timer.pause()
            return
        progress = None
        if session.live:
            self._watch = self._watch or ProgressWatch(self.app.control.home, session.id)
            progress = self._watch.read()
        if (progress is None) != (self._progress is None):
            self.app.feed.hurry()  # A turn has begun or ended.
        second = int(time.time()) if session.state == "working" else 0
        if (progress, second) != (self._progress, self._second):
            self._progress, self._second = progress, second
            self.refresh()

    def _stop_watching(self) -> None:
        if self._watch:
            self._watch.close()
        self._watch = self._progress = None

    def _log(self) -> Log | None:
        return self.app.control.index.logs.get(self._session.folder or "") if self._session else None

    def _start_reading(self) -> None:
        log = self._log()
        self._is_reading = log is not None
        if log:
            self._read(log, self._turn)

    @work(thread=True, group="now")
    def _read(self, log: Log, known: LatestTurn) -> None:
        self.call_later(self._take, log, read_latest_turn(log, known))

    def _take(self, log: Log, turn: LatestTurn) -> None:
        self._is_reading = False
        if self._session and self._session.folder == log.folder:
            self._turn = turn
            self.refresh()
        self.show(self._session)
