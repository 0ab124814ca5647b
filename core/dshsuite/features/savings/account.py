"""Books one session's savings and costs in the ledger."""

from collections.abc import Callable, Mapping
from typing import Any

from dshsuite.features.savings.ledger import Ledger, LedgerEntry
from dshsuite.features.savings.result import Result
from dshsuite.features.savings.shaping.reduction import Reduction
from dshsuite.features.savings.techniques import Technique


class Account:
    """Requests and results are counted in memory, and written along with the next entry or `flush`."""

    def __init__(self, ledger: Ledger, session: str, clock: Callable[[], float]) -> None:
        self.ledger = ledger
        self.session = session
        self.route = ("", "")
        """The session's own provider and model, at whose prices stock DSH would have paid."""
        self.requests = self._written_requests = ledger.requests(session)
        self.result_tokens = 0
        self._clock = clock

    def book(self, technique: Technique, then: Callable[[int], object] | None = None, **fields: Any) -> None:
        """Add an entry. `then` is called with its id, in the transaction that writes it."""
        self.flush()
        self.ledger.book(self._entry(technique, **fields), then)

    def book_reduction(
        self,
        result: Result,
        reduction: Reduction,
        *,
        dry: bool = False,
        then: Callable[[int], object] | None = None,
    ) -> None:
        self.book(
            reduction.technique,
            then,
            tool=result.tool,
            subject=result.subject,
            rule=reduction.rule,
            before=reduction.before,
            after=reduction.after,
            dry=dry,
        )

    def book_schemas(self, tokens: Mapping[str, int]) -> None:
        """Book our tools and prompt sections, given by name, unless they are booked already."""
        since = self.requests - 1
        self.ledger.book_schemas(
            [self._entry("schema", subject=name, after=tokens[name], since=since) for name in sorted(tokens)]
        )

    def end_carrying(self) -> None:
        """Stop counting earlier entries for later requests, as the history was compacted."""
        self.ledger.end_carrying(self.session, self.requests)

    def flush(self) -> None:
        if self.result_tokens or self.requests != self._written_requests:
            self.ledger.advance(self.session, self.requests, self._clock(), self.result_tokens)
            self.result_tokens, self._written_requests = 0, self.requests

    def _entry(self, technique: Technique, **fields: Any) -> LedgerEntry:
        provider, model = self.route
        stated: dict[str, Any] = {"provider": provider, "model": model, "since": self.requests} | fields
        return LedgerEntry(at=self._clock(), session=self.session, technique=technique, **stated)
