"""Estimates a logged session's cost as its savings are estimated: from its text, with no cache miss."""

import json
from typing import Any

from dshsuite.pricing.rates import Rates
from dshsuite.pricing.tokens import estimate

DEFAULT_PROMPT_TOKENS = 5_325
"""DSH's own prompt and tools, for a log that holds neither."""


class ModelledBill:
    def __init__(self) -> None:
        self.money = 0.0
        self._prefix = 0
        self._tokens: dict[int, int] = {}
        self._context = 0
        self._cached = 0

    def use_header(self, header: dict[str, Any]) -> None:
        """Count this header's tools, and in older logs its system text, in the requests from now on."""
        prefix = [header[part] for part in ("system", "tools") if header.get(part)]
        self._prefix = estimate(json.dumps(prefix, ensure_ascii=False)) if prefix else DEFAULT_PROMPT_TOKENS

    def add(self, seq: int, message: dict[str, Any]) -> None:
        self._tokens[seq] = _tokens_of(message.get("content", ()))
        self._context += self._tokens[seq]

    def remove(self, seqs: list[int]) -> None:
        """Take out messages that were compacted or pruned, which loses the cache."""
        self._context -= sum(self._tokens.pop(seq, 0) for seq in seqs)
        self._cached = 0

    def pay_for(self, reply: int, rates: Rates | None) -> None:
        """Add the request that produced the latest message, whose seq is `reply`."""
        total, output = self._prefix + self._context, self._tokens.get(reply, 0)
        cached = min(self._cached, total - output)
        if rates:
            self.money += rates.cost(total - output - cached, cached, 0, output)
        self._cached = total


def _tokens_of(blocks: list[dict[str, Any]]) -> int:
    return sum(
        _tokens_of(block["content"])
        if block["type"] == "tool-result"  # Before version 4.
        else estimate(block.get("text") or block.get("arguments") or "")
        for block in blocks
    )
