"""Reads the adapter's lines from stdin."""

import asyncio
import io
import sys
import threading
from collections.abc import Callable

CHUNK = 1 << 18


class LineReader:
    """Hands each line of stdin to `receive`, on the loop, and calls `end` after the last."""

    def __init__(self, receive: Callable[[bytes], None], end: Callable[[], None]) -> None:
        self._end = end
        self._receive = receive
        self._loop = asyncio.get_running_loop()
        self._input = io.FileIO(0, closefd=False)
        self._buffer = memoryview(bytearray(CHUNK))
        """Reused, as `os.read` would allocate this much for each message and fragment the heap."""
        self._unfinished = bytearray()

    def start(self) -> None:
        if sys.platform == "win32":  # Its loop cannot wait for a pipe. Elsewhere a thread slows every hook.
            threading.Thread(target=self._read_in_thread, daemon=True).start()
        else:
            self._loop.add_reader(0, self._read_when_ready)

    def _read_in_thread(self) -> None:
        while chunk := self._read():
            self._loop.call_soon_threadsafe(self._take, chunk)
        self._loop.call_soon_threadsafe(self._finish)

    def _read_when_ready(self) -> None:
        chunk = self._read()
        if chunk:
            self._take(chunk)
        else:
            self._loop.remove_reader(0)
            self._finish()

    def _read(self) -> bytes:
        try:
            return bytes(self._buffer[: self._input.readinto(self._buffer) or 0])
        except ConnectionError:
            return b""

    def _take(self, chunk: bytes) -> None:
        self._unfinished += chunk
        if b"\n" in chunk:
            *lines, self._unfinished[:] = bytes(self._unfinished).split(b"\n")
            for line in lines:
                self._receive(line)

    def _finish(self) -> None:
        self._loop.call_later(0.05, self._end)  # Time for the last messages, such as the end of a turn.
