"""Reading and replacing files that people and other processes also edit."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from dshsuite.errors import LockHeld, Refusal
from dshsuite.home.private import FILE_MODE
from dshsuite.i18n import _

DataT = TypeVar("DataT")

LOCK_TIMEOUT = 5
ENGINE_LOCK_TIMEOUT = 120
"""How long an engine lets a command or a tool wait for a lock."""
READER_WAITS = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5) if sys.platform == "win32" else ()
"""Windows does not replace a file while another process has it open."""


_thread = threading.local()


def forbid_waiting() -> None:
    """Make it an error for the calling thread to save a file or to wait long for a lock."""
    _thread.must_not_wait = True


def check_may_wait(path: Path, seconds: float = LOCK_TIMEOUT) -> None:
    """Raise if this thread has called `forbid_waiting` and the wait could last a second or more."""
    if seconds >= 1 and getattr(_thread, "must_not_wait", False):
        raise RuntimeError(f"The engine's loop must not wait for {path}. Use another thread.")


def signature(path: str | Path) -> str:
    """A string that changes whenever the file does; empty for a missing file."""
    try:
        status = os.stat(path)  # noqa: PTH116 - runs before every decision
    except OSError:
        return ""
    return f"{status.st_ino}:{status.st_mtime_ns}:{status.st_size}"


def read_text(path: Path) -> str:
    """The text of a file that a person saved; empty for a missing file."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise Refusal(_("{path} is not UTF-8 text. Save it as UTF-8.", path=path)) from None


def read_json(path: Path, kind: type[DataT]) -> DataT | None:
    """Decode a JSON file that a program wrote; None if it is missing, unreadable or not a `kind`."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def write_json(path: Path, data: object) -> None:
    """Store `data` for `read_json`. The file's folder is made if need be."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    write_atomically(path, msgspec.json.encode(data).decode())


def write_cache(path: Path, data: object) -> None:
    """Call `write_json`, but give up if the disk is full or read-only."""
    with suppress(OSError):
        write_json(path, data)


def write_atomically(path: Path, text: str) -> None:
    """Replace a file so that readers see the old text or the new. A symlink stays one, and CRLF stays."""
    import shutil  # Slow to import, and readers never need them.
    import tempfile

    check_may_wait(path)
    target = path.resolve()
    handle, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(handle, "w", encoding="utf-8", newline=_line_end_of(target)) as file:
            file.write(text)
            file.flush()
            os.fsync(handle)
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        _replace(Path(draft), target)
    finally:
        Path(draft).unlink(missing_ok=True)


def _line_end_of(path: Path) -> str:
    """Return how the file's first line ends; LF for a new file."""
    with suppress(OSError), path.open("rb") as file:
        if file.readline().endswith(b"\r\n"):
            return "\r\n"
    return "\n"


def _replace(draft: Path, target: Path) -> None:
    for wait in READER_WAITS:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(wait)
    draft.replace(target)


@contextmanager
def locked(path: Path, timeout: float = LOCK_TIMEOUT) -> Iterator[None]:
    """Hold the lock file at `path` against other processes."""
    from filelock import FileLock, Timeout  # Slow to import, and readers never need it.

    check_may_wait(path, timeout)
    try:
        with FileLock(path, mode=FILE_MODE).acquire(timeout=timeout, poll_interval=0.005):
            yield
    except Timeout:
        raise lock_held(path) from None


def lock_held(path: Path) -> LockHeld:
    return LockHeld(_("Another process is holding {path}. Try again.", path=path))
