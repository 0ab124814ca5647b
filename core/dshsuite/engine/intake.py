"""What wakes the engine: lines from the adapter, and saved files."""

import asyncio
import io
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator

from watchfiles import watch

from dshsuite.home import Home

log = logging.getLogger(__name__)

CHUNK = 1 << 18
WATCH_STEP_MS = 15
POLL_SECONDS = 0.1


class LineReader:
    """Hands each line of stdin to `receive`, on the loop, and calls `end` after the last."""

    def __init__(self, receive: Callable[[bytes], None], end: Callable[[], None]) -> None:
        self._end = end
        self._receive = receive
        self._loop = asyncio.get_running_loop()
        self._input = io.FileIO(0, closefd=False)
        self._room = memoryview(bytearray(CHUNK))
        """Kept, as `os.read` would take this much for each message, and leave holes in the heap."""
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
        if chunk := self._read():
            self._take(chunk)
        else:
            self._loop.remove_reader(0)
            self._finish()

    def _read(self) -> bytes:
        try:
            return bytes(self._room[: self._input.readinto(self._room) or 0])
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


def watch_files(home: Home, changed: Callable[[], None], orphaned: Callable[[], None]) -> None:
    """Call `changed` on the loop when settings or requests may have changed, and at least once a second.

    `orphaned` is called on the watcher's thread once DSH has gone, which a stuck loop would not notice.
    """
    loop, parent = asyncio.get_running_loop(), os.getppid()

    def follow() -> None:
        for _change in changes_in(home):
            if os.getppid() != parent:
                orphaned()
            loop.call_soon_threadsafe(changed)

    threading.Thread(target=follow, daemon=True).start()


def changes_in(home: Home) -> Iterator[object]:
    """Yields for ever: on each change, or by the clock if the system gives us no watch."""
    endings = (".yaml", home.bell.name, home.state_file.name)
    try:
        # Folders, not files: a watch on a file goes deaf once the file has been replaced.
        yield from watch(
            home.suite,
            home.session_configs,
            watch_filter=lambda _change, path: path.endswith(endings),
            step=WATCH_STEP_MS,
            debounce=WATCH_STEP_MS,
            recursive=False,
            rust_timeout=1_000,
            yield_on_timeout=True,  # Catches what no watch sees, such as the target of a symlink.
        )
    except (OSError, RuntimeError) as error:
        log.warning("Files are polled, as they cannot be watched: %s", error)
    while True:
        yield None
        time.sleep(POLL_SECONDS)
