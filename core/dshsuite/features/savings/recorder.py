"""Books a live session's reductions and stores their originals."""

from functools import partial
from pathlib import Path

from dshsuite.features.savings.account import Account
from dshsuite.features.savings.originals import Originals, new_name
from dshsuite.features.savings.result import Result
from dshsuite.features.savings.rules.model import Rule
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping.pipeline import Reread
from dshsuite.features.savings.shaping.reduction import Reduction


class ReductionRecorder:
    def __init__(self, account: Account, originals: Originals) -> None:
        self._account = account
        self._originals = originals

    def next_original(self) -> Path:
        return self._originals.folder / new_name()

    def book(self, result: Result, reduction: Reduction, settings: SavingsSettings) -> None:
        """Record a reduction with both its texts. The file that it names must have been written."""
        add = partial(self._add_texts, result.text, reduction, settings)
        self._account.book_reduction(result, reduction, dry=settings.dry_run, then=add)

    def recall(self, path: str) -> Reread | None:
        return Reread(self._originals.rule_of(Path(path))) if self._originals.holds(path) else None

    def is_suspended(self, rule: Rule) -> bool:
        return self._account.ledger.record_of(rule.edition).is_suspended

    def _add_texts(self, text: str, reduction: Reduction, settings: SavingsSettings, entry: int) -> None:
        file = None if settings.dry_run else reduction.original
        size = len(text.encode()) + len(reduction.text.encode())
        if self._originals.make_room(size, settings.originals_bytes) or file:
            session = self._account.session
            self._originals.add(entry, session, size, file or text, reduction.text, reduction.rule)
