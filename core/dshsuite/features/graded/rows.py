"""Queues the database writes of one run. They may be queued before the run has its id."""

from collections.abc import Callable
from typing import Concatenate

from dshsuite.features.graded.run_files import RunFile
from dshsuite.features.graded.store import Runs
from dshsuite.store.database import ArgumentsT


class RunRows:
    def __init__(self, runs: Runs, session: str, number: int = 0) -> None:
        self.number = number
        """0 until the first save has been written."""
        self._runs = runs
        self._session = session

    def save(self, saved: RunFile) -> None:
        self._runs.db.later(self._save, saved)

    def restore(self, saved: RunFile, report: Callable[[str], None]) -> None:
        """Save the run from its file and `report` its session, unless the database has it by then."""
        self._runs.db.later(self._restore, saved, report)

    def change(
        self,
        method: Callable[Concatenate[Runs, int, ArgumentsT], None],
        *args: ArgumentsT.args,
        **kwargs: ArgumentsT.kwargs,
    ) -> None:
        """Queue a call of a method of `Runs` for this run."""

        def change_run() -> None:
            if self._is_current():
                method(self._runs, self.number, *args, **kwargs)

        self._runs.db.later(change_run)

    def _save(self, saved: RunFile) -> None:
        if self._is_current():
            self._runs.save(self.number, saved.run, saved.at)
        else:
            self.number = self._runs.add(saved.session, saved.project, saved.run, saved.at)

    def _restore(self, saved: RunFile, report: Callable[[str], None]) -> None:
        if saved.is_missing_from(self._runs):
            self._save(saved)
            report(saved.session)
        else:
            self.number = self._runs.current_number(self._session)

    def _is_current(self) -> bool:
        """Whether this is the session's latest run. It is not if a full disk has lost its row."""
        return self.number != 0 and self.number == self._runs.current_number(self._session)
