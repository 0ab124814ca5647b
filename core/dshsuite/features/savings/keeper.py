"""Books a live session's reductions and stores their originals."""

import logging
import sqlite3
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dshsuite.features.savings.account import Account
from dshsuite.features.savings.originals import NAME, Originals, new_name, readable
from dshsuite.features.savings.rules.model import Rule
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping.pipeline import Reread
from dshsuite.features.savings.shaping.reduction import Reduction
from dshsuite.features.savings.shaping.result import Result

log = logging.getLogger(__name__)


class _Kept(NamedTuple):
    result: Result
    reduction: Reduction
    settings: SavingsSettings
    file_size: int | None
    """Set where the original is a file, for which room has been made."""


class LiveKeeper:
    def __init__(self, account: Account, originals: Originals) -> None:
        self._account = account
        self._originals = originals
        self._unsettled: list[_Kept] = []

    def next_original(self) -> Path:
        return self._originals.folder / new_name()

    def keep(self, result: Result, reduction: Reduction, settings: SavingsSettings) -> bool:
        """Only the file that the text names is written now. The rest waits for `settle`."""
        size = None
        if reduction.original and not settings.dry_run:
            before = readable(result.text)
            size = _size_of(before, reduction.text)
            try:
                if not self._make_room(size, settings):
                    return False
                self._originals.write(reduction.original, before)
            except (OSError, sqlite3.Error) as error:
                log.warning("A result stays whole, as its original cannot be kept: %s", error)
                return False
        self._unsettled.append(_Kept(result, reduction, settings, size))
        return True

    def settle(self) -> None:
        while self._unsettled:
            kept = self._unsettled.pop(0)
            store = partial(self._store_original, kept)
            self._account.book_reduction(kept.result, kept.reduction, dry=kept.settings.dry_run, then=store)

    def _store_original(self, kept: _Kept, entry: int) -> None:
        result, reduction, settings, file_size = kept
        size = file_size or _size_of(result.text, reduction.text)
        before = (file_size and reduction.original) or result.text
        if file_size or self._make_room(size, settings):
            self._originals.add(entry, self._account.session, size, before, reduction.text, reduction.rule)

    def recall(self, path: str) -> Reread | None:
        if not NAME.search(path) or Path(path).parent.resolve() != self._originals.folder.resolve():
            return None
        return Reread(self._originals.rule_behind(Path(path)))

    def is_suspended(self, rule: Rule) -> bool:
        return self._account.ledger.record_of(rule.edition).is_suspended

    def _make_room(self, size: int, settings: SavingsSettings) -> bool:
        promised = sum(kept.file_size or 0 for kept in self._unsettled)
        return self._originals.make_room(promised + size, settings.originals_mb * 1e6)


def _size_of(*texts: str) -> int:
    return sum(len(text.encode()) for text in texts)
