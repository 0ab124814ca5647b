"""Books a live session's reductions and stores their originals."""

import logging
import sqlite3
from pathlib import Path
from typing import NamedTuple

from dshsuite.features.savings.account import Account
from dshsuite.features.savings.originals import Originals, new_name, readable
from dshsuite.features.savings.rules.model import Rule
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping.pipeline import Reread
from dshsuite.features.savings.shaping.reduction import Reduction
from dshsuite.features.savings.shaping.result import Result

log = logging.getLogger(__name__)


class _Kept(NamedTuple):
    result: Result
    reduction: Reduction
    dry: bool
    size: int | None
    """None where there is no room for the texts."""
    file: Path | None


class LiveKeeper:
    def __init__(self, account: Account, originals: Originals) -> None:
        self._account = account
        self._originals = originals
        self._unsettled: list[_Kept] = []

    def next_original(self) -> Path:
        return self._originals.folder / new_name()

    def keep(self, result: Result, reduction: Reduction, settings: SavingsSettings) -> bool:
        """Only the file that the text names is written now. The rest waits for `settle`."""
        file = None if settings.dry_run else reduction.original
        before = readable(result.text) if file else result.text
        size = len(before.encode()) + len(reduction.text.encode())
        try:
            waiting = sum(kept.size or 0 for kept in self._unsettled)
            fits = self._originals.make_room(waiting + size, settings.originals_mb * 1e6)
            if file and fits:
                self._originals.write(file, before)
        except (OSError, sqlite3.Error) as error:
            log.warning("A result stays whole, as its original cannot be kept: %s", error)
            return False
        if file and not fits:
            return False
        self._unsettled.append(_Kept(result, reduction, settings.dry_run, size if fits else None, file))
        return True

    def settle(self) -> None:
        while self._unsettled:
            result, reduction, dry, size, file = self._unsettled.pop(0)
            with self._originals.db.transaction():
                entry = self._account.book_reduction(result, reduction, dry=dry)
                if size:
                    texts = (file or result.text, reduction.text)
                    self._originals.add(entry, self._account.session, size, *texts, reduction.rule)

    def recall(self, path: str) -> Reread | None:
        file = Path(path)
        if (
            file.parent.name == self._originals.folder.name
            and file.parent.resolve() == self._originals.folder.resolve()
        ):
            return Reread(self._originals.rule_behind(file))
        return None

    def is_suspended(self, rule: Rule) -> bool:
        return self._account.ledger.record_of(rule.edition).is_suspended
