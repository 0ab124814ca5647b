"""Redraws a widget every second, but only while it shows a countdown."""

from collections.abc import Callable
from typing import cast

from textual.timer import Timer
from textual.widget import Widget

from dshsuite_tui.base.app import BaseApp


class Ticker:
    def __init__(self, owner: Widget, redraw: Callable[[], object]) -> None:
        self._owner = owner
        self._redraw = redraw
        self._timer: Timer | None = None

    def tick_if(self, is_counting: bool) -> None:
        """Redraw in a second if `is_counting`. Call this after each drawing."""
        if is_counting and self._timer is None:
            self._timer = self._owner.set_timer(1, self._tick)

    def _tick(self) -> None:
        self._timer = None
        if self._owner.screen.is_current:
            with cast(BaseApp, self._owner.app).reporting_refusals():
                self._redraw()
