"""Lock files that a process holds for as long as it lives.

Unlike a pid with a start time, a lock stays true when the clock is set and across containers.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path


def is_held(path: Path) -> bool:
    """Whether some process holds the lock. The check writes nothing and blocks no other check."""
    try:
        with path.open("rb", buffering=0) as file:
            if sys.platform == "win32":
                file.read(1)  # Locks are mandatory there.
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, PermissionError if sys.platform == "win32" else BlockingIOError)
    return False


def any_held(folder: Path) -> bool:
    return any(map(is_held, folder.glob("*.lock")))


@contextmanager
def hold_free_lock(folder: Path) -> Iterator[None]:
    """Hold the first free lock of the folder. The files are reused, so killed processes leave no pile."""
    from filelock import FileLock, Timeout  # Slow to import, and readers never need it.

    folder.mkdir(exist_ok=True)
    for number in count():
        try:
            held = FileLock(folder / f"{number}.lock").acquire(blocking=False)
        except Timeout:
            continue
        with held:
            yield
        return
