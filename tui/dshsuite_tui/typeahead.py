"""Keys that arrive in a burst act as if they had been typed slowly."""

import asyncio
from collections import deque
from contextlib import suppress

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

BURST_GAP_SECONDS = 0.02
"""Keys that are closer together than this were not typed by hand."""
MAX_WAIT_SECONDS = 2


class TypeaheadApp(App[None]):
    """Holds each key back until the one before has taken effect.

    Textual hands a key to whatever has the focus when it arrives. Without this, text that follows `/` in one
    burst would go to the table, where its letters switch tiers.
    """

    def __init__(self, *, ansi_color: bool | None = None) -> None:
        super().__init__(ansi_color=ansi_color)
        self._held: deque[events.Event] = deque()
        self._waiting_task: asyncio.Task[None] | None = None
        self._last_key_at = 0.0
        self._is_dropping = False

    def drop_typeahead(self) -> None:
        """Drop the rest of a burst after a refused key: it was meant for something that did not open."""
        self._held.clear()
        self._is_dropping = True

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
            return
        self._is_dropping &= event.time - self._last_key_at < BURST_GAP_SECONDS
        self._last_key_at = event.time
        if self._is_dropping:
            return
        if self._waiting_task:
            self._held.append(event)
        else:
            await self._deliver(event)

    async def _deliver(self, event: events.Event) -> None:
        await super().on_event(event)
        self._waiting_task = asyncio.create_task(self._wait_for_effect())

    async def _deliver_next(self) -> None:
        self._waiting_task = None
        if self._held:
            await self._deliver(self._held.popleft())

    async def _wait_for_effect(self) -> None:
        """Wait until the key has reached its binding and the focus has stopped moving, then go on."""
        with suppress(TimeoutError):
            async with asyncio.timeout(MAX_WAIT_SECONDS):
                await self._drain(self._focus_path())
                drained = None
                while (path := self._focus_path()) != drained:
                    await self._drain(path)
                    drained = path
                while self._is_enter_too_early():  # noqa: ASYNC110 - `Worker.wait` cancels on a timeout.
                    await asyncio.sleep(BURST_GAP_SECONDS)
        self.call_later(self._deliver_next)

    def _is_enter_too_early(self) -> bool:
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
        """Wait until each node has handled the messages in its queue."""
        for node in path:
            reached = asyncio.Event()
            if node.call_later(reached.set):
                await reached.wait()
