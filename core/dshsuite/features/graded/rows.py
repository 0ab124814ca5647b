"""Writes one run's rows behind, before the database may have given the run a number."""

from collections.abc import Callable
from typing import Concatenate

from dshsuite.features.graded.copies import RunFile
from dshsuite.features.graded.store import Runs
from dshsuite.store.database import ArgumentsT


class RunRows:
    def __init__(self, runs: Runs, session: str, number: int = 0) -> None:
        self.number = number
        """0 until the first save has been written."""
        self._runs = runs
        self._session = session

    def save(self, copy: RunFile) -> None:
        self._runs.db.later(self._save, copy)

    def restore(self, copy: RunFile, report: Callable[[str], None]) -> None:
        """Save the copy and `report` its session, unless an earlier write has brought it by then."""
        self._runs.db.later(self._restore, copy, report)

    def change(
        self,
        method: Callable[Concatenate[Runs, int, ArgumentsT], None],
        *args: ArgumentsT.args,
        **kwargs: ArgumentsT.kwargs,
    ) -> None:
        """Call a method of `Runs` for this run."""

        def change_run() -> None:
            if self._is_current():
                method(self._runs, self.number, *args, **kwargs)

        self._runs.db.later(change_run)

    def _save(self, copy: RunFile) -> None:
        if self._is_current():
            self._runs.save(self.number, copy.run, copy.at)
        else:
            self.number = self._runs.add(copy.session, copy.project, copy.run, copy.at)

    def _restore(self, copy: RunFile, report: Callable[[str], None]) -> None:
        if copy.is_missing_from(self._runs):
            self._save(copy)
            report(copy.session)
        else:
            self.number = self._runs.current_number(self._session)

    def _is_current(self) -> bool:
        """False also where the row that was added for the run was lost to a full disk."""
        return self.number != 0 and self.number == self._runs.current_number(self._session)
