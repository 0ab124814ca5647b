"""Keeps each session's current run in a file too, in case `state.db` is locked or damaged."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from dshsuite.features.graded.run import Run
from dshsuite.features.graded.store import DamagedRun, Runs
from dshsuite.home import Home
from dshsuite.home.files import read_json, write_json


class RunFile(Struct, frozen=True):
    number: int
    """The run's id in the database, or 0 if it had none yet."""
    session: str
    project: str | None
    at: float
    run: Run

    def is_missing_from(self, runs: Runs) -> bool:
        """Whether the database has lost this state of the run, or has yet to get it."""
        row = runs.of_session(self.session)
        with suppress(DamagedRun):
            return row is None or (runs.state(row.id) != self.run and row.updated_at <= self.at)
        return True


class RunFiles:
    def __init__(self, home: Home) -> None:
        self._folder = home.suite / "graded"

    def save(self, saved: RunFile) -> None:
        write_json(self._file(saved.session), saved)

    def of(self, session: str) -> RunFile | None:
        return read_json(self._file(session), RunFile)

    def all(self) -> list[RunFile]:
        return list(filter(None, (read_json(file, RunFile) for file in self._folder.glob("*.json"))))

    def _file(self, session: str) -> Path:
        return self._folder / f"{quote(session, safe='')}.json"
