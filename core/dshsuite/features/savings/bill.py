"""What a logged session costs, counted as its savings are: from its text, with a prefix cache that holds."""

from typing import Any

from dshsuite.features.savings.tokens import estimate
from dshsuite.pricing.rates import Rates


class ModelledBill:
    def __init__(self) -> None:
        self.money = 0.0
        self.tool_tokens = 0
        """Of the schemas, which precede the messages."""
        self._tokens: dict[int, int] = {}
        self._context = 0
        self._cached = 0

    def add(self, seq: int, message: dict[str, Any]) -> None:
        self._tokens[seq] = _tokens_of(message.get("content", ()))
        self._context += self._tokens[seq]

    def remove(self, seqs: list[int]) -> None:
        """These messages were compacted or pruned, which loses the cache."""
        self._context -= sum(self._tokens.pop(seq, 0) for seq in seqs)
        self._cached = 0

    def pay_for(self, reply: int, rates: Rates | None) -> None:
        """Add the request that produced the latest message, whose seq is `reply`."""
        total, output = self.tool_tokens + self._context, self._tokens.get(reply, 0)
        cached = min(self._cached, total - output)
        if rates:
            self.money += rates.cost(total - output - cached, cached, 0, output)
        self._cached = total


def _tokens_of(blocks: list[dict[str, Any]]) -> int:
    return sum(
        estimate(block.get("text") or block.get("arguments") or "") + _tokens_of(block.get("content", ()))
        for block in blocks
    )
