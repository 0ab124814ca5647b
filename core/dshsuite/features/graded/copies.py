"""Each session's current run is also a file, so that its plan and check-ins outlast `state.db`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec import Struct

from dshsuite.features.graded.run import Run
from dshsuite.features.graded.store import DamagedRun, Runs
from dshsuite.home import Home
from dshsuite.home.files import write_atomically


class Copy(Struct, frozen=True):
    number: int
    session: str
    project: str | None
    at: float
    run: Run


class Copies:
    """Saves runs to both places."""

    def __init__(self, home: Home, runs: Runs) -> None:
        self._folder = home.suite / "graded"
        self._runs = runs

    def save(self, number: int | None, session: str, project: str | None, run: Run, at: float) -> int:
        """Returns the run's number; with None it is a new run. If the file cannot be written, nothing is."""
        with self._runs.db.transaction():
            if number is None:
                number = self._runs.add(session, project, run, at)
            else:
                self._runs.save(number, run, at)
            self._folder.mkdir(exist_ok=True)
            copy = msgspec.json.encode(Copy(number, session, project, at, run))
            write_atomically(self._file(session), copy.decode())
        return number

    def restore(self, session: str) -> bool:
        """Put back what the database has lost of a session's run. True if there was something."""
        return any(self._restore(copy) for copy in _read(self._file(session)))

    def restore_all(self) -> list[str]:
        """Returns the sessions that had lost something."""
        copies = (copy for file in self._folder.glob("*.json") for copy in _read(file))
        return [copy.session for copy in copies if self._is_lost(copy) and self.restore(copy.session)]

    def _restore(self, copy: Copy) -> bool:
        with self._runs.db.transaction():  # Another engine may be at it too.
            if not self._is_lost(copy):
                return False
            row = self._runs.of_session(copy.session)
            number = row.id if row and row.id == copy.number else None
            self.save(number, copy.session, copy.project, copy.run, copy.at)
        return True

    def _is_lost(self, copy: Copy) -> bool:
        row = self._runs.of_session(copy.session)
        with suppress(DamagedRun):
            return row is None or (self._runs.state(row.id) != copy.run and row.updated_at <= copy.at)
        return True

    def _file(self, session: str) -> Path:
        return self._folder / f"{quote(session, safe='')}.json"


def _read(file: Path) -> Iterator[Copy]:
    with suppress(OSError, msgspec.DecodeError):
        copy = msgspec.json.decode(file.read_bytes(), type=Copy)
        yield copy
