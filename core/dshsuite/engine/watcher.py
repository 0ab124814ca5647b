"""Wakes the engine when settings are saved or a request is posted."""

import asyncio
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator

from watchfiles import watch

from dshsuite.home import Home

log = logging.getLogger(__name__)

WATCH_STEP_MS = 15
POLL_SECONDS = 0.1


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
    """Yield on each change, without end. If the files cannot be watched, yield at short intervals."""
    endings = (".yaml", home.bell.name, home.state_file.name)
    try:
        # Folders, not files: a watch on a file ends when the file is replaced.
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
