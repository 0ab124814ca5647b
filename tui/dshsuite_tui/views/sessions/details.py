"""The row of panes that describe the selected session."""

from textual.containers import Container, Horizontal

from dshsuite.contracts.session import Session
from dshsuite_tui.widgets.session_pane import SessionPane

PANE_WIDTH = 36
"""Below this a pane is not worth reading."""


class Details(Horizontal):
    """Shows as many of the panes that have something to say as fit; `turn` brings up the others."""

    def __init__(self, *panes: SessionPane) -> None:
        # A pane hides itself, so the row needs a slot around it to do the same.
        self._slots = {pane: Container(pane, classes=f"slot {type(pane).__name__}Slot") for pane in panes}
        super().__init__(*self._slots.values())
        self._first = 0
        self.overflows = False

    def show(self, session: Session | None) -> None:
        for pane in self._slots:
            pane.show(session)
        self._arrange()

    def turn(self, panes: int) -> None:
        self._first += panes
        self._arrange()

    def _arrange(self) -> None:
        speaking = [pane for pane in self._slots if pane.display]
        room = max(1, self.app.size.width // PANE_WIDTH)
        self.overflows = len(speaking) > room
        self._first %= max(1, len(speaking) - room + 1)
        shown = speaking[self._first : self._first + room]
        for pane, slot in self._slots.items():
            slot.display = pane in shown
