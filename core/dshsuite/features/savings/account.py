"""One session's page of the ledger."""

from collections.abc import Callable
from typing import Any

from dshsuite.features.savings.ledger import Entry, Ledger
from dshsuite.features.savings.shaping.reduction import Reduction
from dshsuite.features.savings.shaping.result import Result
from dshsuite.features.savings.techniques import Technique


class Account:
    """Requests and results are counted in memory, and written along with the next entry or `flush`."""

    def __init__(self, ledger: Ledger, session: str, clock: Callable[[], float]) -> None:
        self.ledger = ledger
        self.session = session
        self.route = ("", "")
        """The provider and model whose prices apply."""
        self.requests = self._written_requests = ledger.requests(session)
        self.result_tokens = 0
        self._clock = clock

    def book(self, technique: Technique, **fields: Any) -> int:
        provider, model = self.route
        stated: dict[str, Any] = {"provider": provider, "model": model, "since": self.requests} | fields
        with self.ledger.db.transaction():
            self.flush()
            return self.ledger.book(
                Entry(at=self._clock(), session=self.session, technique=technique, **stated)
            )

    def book_reduction(self, result: Result, reduction: Reduction, *, dry: bool = False) -> int:
        return self.book(
            reduction.technique,
            tool=result.tool,
            subject=result.subject,
            rule=reduction.rule,
            before=reduction.before,
            after=reduction.after,
            dry=dry,
        )

    def end_carrying(self) -> None:
        self.ledger.end_carrying(self.session, self.requests)

    def flush(self) -> None:
        if self.result_tokens or self.requests != self._written_requests:
            with self.ledger.db.if_possible():
                self.ledger.advance(self.session, self.requests, self._clock(), self.result_tokens)
                self.result_tokens, self._written_requests = 0, self.requests
