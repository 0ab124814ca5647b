"""Lock files that a process holds for as long as it lives.

Unlike a pid with a start time, a lock stays true when the clock is set and across containers.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

if sys.platform == "win32":
    import ctypes
    import msvcrt

    _FAIL_IMMEDIATELY = 1
    _HELD = PermissionError

    def _lock_shared(descriptor: int) -> None:
        """Take and release a shared lock on the first byte. `msvcrt` has only exclusive locks."""
        kernel, handle = ctypes.windll.kernel32, ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        at_start = ctypes.create_string_buffer(32)  # An OVERLAPPED of zeros.
        if not kernel.LockFileEx(handle, _FAIL_IMMEDIATELY, 0, 1, 0, at_start):
            raise ctypes.WinError()
        kernel.UnlockFileEx(handle, 0, 1, 0, at_start)  # Closing the file may release it late.
else:
    import fcntl

    _HELD = BlockingIOError

    def _lock_shared(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)


def is_held(path: Path) -> bool:
    """Whether some process holds the lock. The check writes nothing and blocks no other check."""
    try:
        with path.open("rb", buffering=0) as file:
            _lock_shared(file.fileno())
    except OSError as error:
        return isinstance(error, _HELD)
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
