"""The thread behind the search view. It answers the latest query, and builds the index in between."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from textual.message import Message

from dshsuite.errors import UsageError
from dshsuite.features.search.api import Hit, Query, Search

REFRESH_SECONDS = 1
"""While the index grows, the hits are looked up again this often."""
IDLE_SECONDS = 0.5


class Searcher:
    @dataclass
    class Found(Message):
        query: Query
        hits: list[Hit]
        problem: str | None = None

    @dataclass
    class Progressed(Message):
        progress: tuple[int, int] | None
        """The logs that are indexed and the logs in all; None once none is left."""

    def __init__(self, search: Search, post: Callable[[Message], object]) -> None:
        self._search = search
        self._post = post
        self._wake = threading.Event()
        self._wanted = self._answered = Query(""), 0
        self._has_news = False
        self._is_closed = False

    def ask(self, query: Query, limit: int) -> None:
        self._wanted = query, limit
        self._wake.set()

    def follow_logs(self) -> None:
        self._has_news = True
        self._wake.set()

    def close(self) -> None:
        """Answer no more, and end once the index is built."""
        self._is_closed = True
        self._wake.set()

    def run(self, is_cancelled: Callable[[], bool]) -> None:
        while not (self._is_closed or is_cancelled()):
            self._wake.clear()
            self._answer()
            if self._has_news:
                self._has_news = False
                self._index(self._search.update(), is_cancelled)
            self._wake.wait(IDLE_SECONDS)

    def _index(self, steps: Iterator[tuple[int, int]], is_cancelled: Callable[[], bool]) -> None:
        refreshed_at, has_grown = time.monotonic(), False
        for progress in steps:
            if is_cancelled():
                return
            is_due, has_grown = time.monotonic() - refreshed_at > REFRESH_SECONDS, True
            self._answer(again=is_due)
            if is_due:
                self._post(self.Progressed(progress))
                refreshed_at = time.monotonic()
        self._answer(again=has_grown)
        self._post(self.Progressed(None))

    def _answer(self, *, again: bool = False) -> None:
        wanted = query, limit = self._wanted
        if self._is_closed or (wanted == self._answered and not again):
            return
        try:
            hits = self._search.find(query, limit, lambda: self._is_closed or self._wanted is not wanted)
            found = self.Found(query, hits)
        except UsageError as error:
            found = self.Found(query, [], str(error))
        if self._wanted is wanted:
            self._answered = wanted
            self._post(found)
