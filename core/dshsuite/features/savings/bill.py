"""What a logged session costs, counted as its savings are: from its text, with a prefix cache that holds."""

import json
from typing import Any

from dshsuite.features.savings.tokens import estimate
from dshsuite.pricing.rates import Rates

DEFAULT_PROMPT_TOKENS = 5_325
"""DSH's own prompt and tools, for a log that holds neither."""


class ModelledBill:
    def __init__(self) -> None:
        self.money = 0.0
        self._tool_tokens = 0
        self._tokens: dict[int, int] = {}
        self._context = 0
        self._cached = 0

    def offer(self, tools: list[Any] | None) -> None:
        """The requests from now on have these tool schemas."""
        self._tool_tokens = (
            estimate(json.dumps(tools, ensure_ascii=False)) if tools else DEFAULT_PROMPT_TOKENS
        )

    def add(self, seq: int, message: dict[str, Any]) -> None:
        self._tokens[seq] = _tokens_of(message.get("content", ()))
        self._context += self._tokens[seq]

    def remove(self, seqs: list[int]) -> None:
        """These messages were compacted or pruned, which loses the cache."""
        self._context -= sum(self._tokens.pop(seq, 0) for seq in seqs)
        self._cached = 0

    def pay_for(self, reply: int, rates: Rates | None) -> None:
        """Add the request that produced the latest message, whose seq is `reply`."""
        total, output = self._tool_tokens + self._context, self._tokens.get(reply, 0)
        cached = min(self._cached, total - output)
        if rates:
            self.money += rates.cost(total - output - cached, cached, 0, output)
        self._cached = total


def _tokens_of(blocks: list[dict[str, Any]]) -> int:
    return sum(
        estimate(block.get("text") or block.get("arguments") or "") + _tokens_of(block.get("content", ()))
        for block in blocks
    )
