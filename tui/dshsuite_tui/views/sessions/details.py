"""The row of panes that describe the selected session."""

from collections.abc import Iterable

from textual import on
from textual.containers import Container, Horizontal

from dshsuite.contracts.session import Session
from dshsuite_tui.base.session_pane import SessionPane

MIN_PANE_WIDTH = 36


class PaneRow(Horizontal):
    """Shows as many of the panes that have content as fit. `turn` brings up the others."""

    def __init__(self) -> None:
        super().__init__()
        self._slots: dict[SessionPane, Container] = {}
        self._first = 0
        self._session: str | None = None
        self.overflows = False

    async def add_panes(self, panes: Iterable[SessionPane]) -> None:
        # A pane hides itself when it is empty. The row hides the slot around it when there is no room.
        slots = {pane: Container(pane, classes="slot") for pane in panes}
        await self.mount_all(slots.values())
        if self.app.is_running:  # While the app closes, Textual mounts nothing.
            self._slots |= slots

    def show(self, session: Session | None) -> None:
        if session and session.id != self._session:
            self._session, self._first = session.id, 0
        for pane in self._slots:
            pane.show(session)
        self._arrange()

    def turn(self, panes: int) -> None:
        self._first += panes
        self._arrange()

    @on(SessionPane.Toggled)
    def _arrange(self) -> None:
        filled = sorted((pane for pane in self._slots if pane.display), key=lambda pane: not pane.is_urgent)
        room = max(1, self.app.size.width // MIN_PANE_WIDTH)
        self.overflows = len(filled) > room
        self._first %= max(1, len(filled) - room + 1)
        shown = filled[self._first : self._first + room]
        for pane, slot in self._slots.items():
            slot.display = pane in shown
