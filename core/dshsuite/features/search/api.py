"""Search, as the panel and the command line use it."""

import sqlite3
from collections.abc import Callable, Iterator
from itertools import islice

from dshsuite.contracts.control import Control
from dshsuite.errors import Refusal
from dshsuite.features.search import indexing
from dshsuite.features.search.finding import Hit, find, logs_in
from dshsuite.features.search.query import KINDS, Kind, Query, kind_label
from dshsuite.features.search.tables import INDEX_FILE, SearchTables
from dshsuite.store.database import Database, is_damage, is_locked
from dshsuite.store.replacing import remove_database

__all__ = ["KINDS", "Hit", "Kind", "Query", "Search", "kind_label"]

BUSY_SECONDS = 0.2


class Search:
    """Searches the logs that `control.index` lists, which must have been swept. Use it from one thread."""

    def __init__(self, control: Control) -> None:
        self._control = control
        self._tables: SearchTables | None = None

    def update(self) -> Iterator[tuple[int, int]]:
        """Index what is new. After each short step, yield the logs done and the logs in all."""
        progress, has_started_over = (0, len(self._control.index.logs)), False
        while True:
            try:
                for progress in indexing.update(self._open(), self._control.index.logs):
                    yield progress
                    if self._is_lost():
                        break
                else:
                    return
            except (sqlite3.Error, Refusal) as error:
                if is_locked(error):  # Another process is building it.
                    yield progress
                elif is_damage(error) and not has_started_over:
                    has_started_over = True
                    self._discard()
                else:
                    raise

    def find(self, query: Query, limit: int | None, is_outdated: Callable[[], bool] = bool) -> list[Hit]:
        """Return the newest hits in what has been indexed. Raise `UsageError` for a bad query."""
        query.check()
        try:
            return self._find(query, limit, is_outdated)
        except sqlite3.Error as error:
            if not is_damage(error):
                raise
        self._discard()
        for _step in self.update():
            if is_outdated():
                break
        return self._find(query, limit, is_outdated)

    def _find(self, query: Query, limit: int | None, is_outdated: Callable[[], bool]) -> list[Hit]:
        logs = logs_in(query.project, self._control.index.logs, self._control.home)
        return list(islice(find(self._open(), logs, query, is_outdated), limit))

    def _open(self) -> SearchTables:
        if self._tables is None or self._is_lost():
            path = self._control.cache_file(INDEX_FILE)
            self._tables = SearchTables(Database(path, BUSY_SECONDS))
        return self._tables

    def _is_lost(self) -> bool:
        """Whether the file was deleted, as an engine does when a session is."""
        return self._tables is not None and self._tables.db.was_replaced()

    def _discard(self) -> None:
        path, self._tables = self._control.cache_file(INDEX_FILE), None
        if path:
            remove_database(path)
