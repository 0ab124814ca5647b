"""What a working session is doing at this moment. Its DSH says so only while someone watches."""

import time
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from dshsuite.home import Home
from dshsuite.home.files import read_json
from dshsuite.home.paths import adapter_file
from dshsuite.home.private import FILE_MODE
from dshsuite.logs.latest import RunningCall

RENEW_SECONDS = 1
"""The adapter takes a watch file that is five seconds old for that of a killed panel."""


class Progress(Struct, frozen=True, rename="camel"):
    phase: Literal["preparing", "asking", "thinking", "writing", "calling", "retrying", "compacting"]
    since: float
    heard_at: float
    """When the provider last sent anything of this reply."""
    text: str
    """The end of the reasoning or the reply, the tool whose call is being written, or why a try failed."""
    calls: tuple[RunningCall, ...]


class ProgressWatch:
    """Asks a session's DSH for its progress, for as long as `read` keeps being called."""

    def __init__(self, home: Home, session: str) -> None:
        self._file = adapter_file(home.cache / "progress", session)
        self._request = self._file.with_suffix(".watch")
        self._renewed_at = float("-inf")

    def read(self) -> Progress | None:
        """Return the progress of the open turn. None between turns, and until DSH has noticed the watch."""
        if time.monotonic() - self._renewed_at > RENEW_SECONDS:
            self._renewed_at = time.monotonic()
            with suppress(OSError):
                for folder in (self._file.parents[1], self._file.parent):
                    folder.mkdir(mode=0o700, exist_ok=True)
                self._request.touch(FILE_MODE)
        return read_json(self._file, Progress)

    def close(self) -> None:
        for path in (self._request, self._file):  # A DSH that was killed has left the second.
            with suppress(OSError):
                path.unlink()
