"""Keys that arrive in a burst act as if they had been typed slowly."""

import asyncio
from collections import deque
from contextlib import suppress

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

BURST_GAP = 0.02
"""No hand types two keys within this many seconds."""
PATIENCE_SECONDS = 2


class TypeaheadApp(App[None]):
    """Holds each key back until the one before has taken effect.

    Textual hands a key to whatever has the focus when it arrives. Text that follows `/` in one burst would
    so go to the table, where its letters switch tiers.
    """

    def __init__(self, *, ansi_color: bool | None = None) -> None:
        super().__init__(ansi_color=ansi_color)
        self._held: deque[events.Event] = deque()
        self._typist: asyncio.Task[None] | None = None
        self._last_key_at = 0.0
        self._is_dropping = False

    @property
    def is_typing(self) -> bool:
        """Whether a key has yet to take effect."""
        return self._typist is not None

    def drop_typeahead(self) -> None:
        """A key was refused, so the rest of its burst is meant for something that did not open."""
        self._held.clear()
        self._is_dropping = True

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
            return
        self._is_dropping &= event.time - self._last_key_at < BURST_GAP
        self._last_key_at = event.time
        if self._is_dropping:
            return
        if self._typist:
            self._held.append(event)
        else:
            await self._deliver(event)

    async def _deliver(self, event: events.Event) -> None:
        await super().on_event(event)
        self._typist = asyncio.create_task(self._settle())

    async def _deliver_next(self) -> None:
        self._typist = None
        if self._held:
            await self._deliver(self._held.popleft())

    async def _settle(self) -> None:
        """The first round carries the key up to its binding, and the later ones what its action posts."""
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._drain(self._focus_path())
                drained = None
                while (path := self._focus_path()) != drained:
                    await self._drain(drained := path)
                while self._would_choose_blindly():  # noqa: ASYNC110 - A timeout in `Worker.wait` ends the worker.
                    await asyncio.sleep(BURST_GAP)
        self.call_later(self._deliver_next)

    def _would_choose_blindly(self) -> bool:
        """Whether Enter is next, while a dialog such as the palette is still working out its list."""
        following = self._held[0] if self._held else None
        if not (isinstance(following, events.Key) and following.key == "enter" and self.screen_stack):
            return False
        return self.screen.is_modal and any(
            worker.node is self.screen and not worker.is_finished for worker in self.workers
        )

    def _focus_path(self) -> list[MessagePump]:
        return [*(self.focused or self.screen).ancestors_with_self] if self.screen_stack else []

    @staticmethod
    async def _drain(path: list[MessagePump]) -> None:
        for node in path:
            reached = asyncio.Event()
            if node.call_later(reached.set):
                await reached.wait()
