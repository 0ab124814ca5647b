"""Gives each item its size in tokens, from how much the logged prompt grew when it arrived."""

from collections.abc import Iterable, Iterator

from dshsuite.features.history.items import Item
from dshsuite.features.history.requests import Request
from dshsuite.features.history.rulers import Ruler

USUAL_ERROR, USUAL_ERROR_TOKENS = 0.25, 30
"""An estimate that is too high by more than this suggests that the provider left something out."""
WORST_FACTOR, WORST_ERROR_TOKENS = 3, 200
"""Growth that is further than this from the estimate says nothing about the new items."""
OPEN_ENDED_SLACK = 1_000_000
_SETUP = ("system", "tools")


class Context:
    """The items of the latest request, and for each item the requests that carried it."""

    def __init__(self) -> None:
        self.tokens = 0.0
        """The size of all items. It differs from the logged prompt only where that could not be followed."""
        self.fresh = 0.0
        """The tokens that the latest request was the first to carry, apart from rewritten history."""
        self.kept = 0.0
        """The tokens before the first item that differs from the request before."""
        self._order: list[Item] = []
        self._since: dict[Item, int] = {}
        self._spans: list[tuple[Item, int, int]] = []
        self._sized: set[Item] = set()
        self._left_out: set[Item] = set()
        self._written: dict[Item, float] = {}
        self._latest: Request | None = None
        self._number = -1
        self._unexplained = 0.0

    def newest_first(self) -> Iterator[Item]:
        return (item for item in reversed(self._order) if item in self._since)

    def spans(self) -> Iterator[tuple[Item, int, int]]:
        """Yield each stay of an item, with the numbers of its first request and of the one after its last."""
        yield from self._spans
        yield from ((item, first, self._number + 1) for item, first in self._since.items())

    def advance(self, request: Request, ruler: Ruler) -> bool:
        """Move on to the next request. Return whether its logged prompt gave the sizes of its new items."""
        self._number += 1
        is_same_route = self._latest is None or self._latest.route == request.route
        self._leave(self._order[request.kept :])
        self.kept = self.tokens
        self._order[request.kept :] = request.added
        new = [item for item in request.added if item not in self._sized]
        if not is_same_route:  # It may be sent what the last one left out.
            self._left_out.clear()
        self._enter(item for item in (request.added if is_same_route else self._order) if item in self._sized)
        slack = {item: self._estimate(item, ruler) for item in new}
        fits = bool(request.call.prompt) and self._fit(request.call.prompt, slack, is_same_route)
        self._enter(new)
        self._sized.update(new)
        self.fresh = sum(item.tokens for item in new if not item.is_rewrite and item.kind not in _SETUP)
        if request.call.prompt:
            self._unexplained = request.call.prompt - self.tokens
        self._latest = request
        return fits

    def sized(self, items: list[Item], ruler: Ruler) -> list[Item]:
        """Return those of `items` that a further request would carry. Unsent ones get an estimated size."""
        for item in items:
            if item not in self._sized:
                self._estimate(item, ruler)
        return [item for item in items if item not in self._left_out and item.tokens]

    def note_output(self, written: dict[Item, float]) -> None:
        self._written = written

    def _estimate(self, item: Item, ruler: Ruler) -> float:
        """Give a new item its likely size, and return how uncertain that is."""
        if ruler.replay == "as billed" and item in self._written:
            item.tokens = self._written[item]
            return item.tokens / OPEN_ENDED_SLACK
        item.tokens = ruler.sent(item)
        return (item.tokens + 1) * OPEN_ENDED_SLACK if item.is_open_ended else item.tokens

    def _fit(self, prompt: int, slack: dict[Item, float], is_same_route: bool) -> bool:
        """Share the error of the estimates among the new items, unless it is too large to be theirs."""
        estimated = sum(item.tokens for item in slack)
        error = prompt - self._unexplained - self.tokens - estimated
        tolerance = USUAL_ERROR_TOKENS + USUAL_ERROR * sum(
            min(item.tokens, each) for item, each in slack.items()
        )
        if error < -tolerance:
            error += self._drop_left_out(-error, tolerance, slack)
        elif error > tolerance:
            error -= self._add_unexpected(error, tolerance, slack)
        if not is_same_route:  # Another model counts the old items differently too.
            error *= sum(slack.values()) / (sum(slack.values()) + self.tokens or 1)
        estimated = sum(item.tokens for item in slack)
        grown = estimated + error
        is_too_large = grown > estimated * WORST_FACTOR + WORST_ERROR_TOKENS
        is_too_small = grown < max(0, estimated / WORST_FACTOR - WORST_ERROR_TOKENS)
        is_open_ended = any(item.is_open_ended for item in slack)
        if grown < 0 or (not is_open_ended and (is_too_large or is_too_small)):
            return False
        _spread(error, slack)
        return True

    def _drop_left_out(self, missing: float, tolerance: float, slack: dict[Item, float]) -> float:
        """Take out reasoning or images if the prompt lacks just as many tokens, and return their tokens."""
        present = [*self._since, *slack]
        reasoning = [item for item in present if item.kind == "reasoning"]
        images = [item for item in self._since if item.is_image]
        latest = [item for item in reasoning if item in slack]
        choices = [(sum(item.tokens for item in items), items) for items in (latest, reasoning, images)]
        tokens, items = min(choices, key=lambda choice: abs(choice[0] - missing))
        if abs(tokens - missing) > tolerance + USUAL_ERROR * tokens:
            return 0
        self._leave(items)
        self._left_out.update(items)
        for item in slack.keys() & items:
            item.tokens = slack[item] = 0
        return tokens

    def _add_unexpected(self, excess: float, tolerance: float, slack: dict[Item, float]) -> float:
        """Size reasoning that the route usually drops if the prompt has just so many tokens more."""
        unexpected = {
            item: self._written[item] for item in slack if item in self._written and not item.tokens
        }
        tokens = sum(unexpected.values())
        if abs(tokens - excess) > tolerance + USUAL_ERROR * tokens:
            return 0
        for item, size in unexpected.items():
            item.tokens = size
        return tokens

    def _enter(self, items: Iterable[Item]) -> None:
        for item in items:
            if item.tokens and item not in self._since and item not in self._left_out:
                self._since[item] = self._number
                self.tokens += item.tokens

    def _leave(self, items: Iterable[Item]) -> None:
        for item in items:
            if item in self._since:
                self._spans.append((item, self._since.pop(item), self._number))
                self.tokens -= item.tokens


def _spread(error: float, slack: dict[Item, float]) -> None:
    """Add `error` to the items by their slack, or by their size if one would fall below nothing."""
    shares, total = slack, sum(slack.values())
    if total and any(item.tokens + error * share / total < 0 for item, share in slack.items()):
        shares = {item: item.tokens for item in slack}
        total = sum(shares.values())
    for item, share in shares.items():
        item.tokens = max(0, item.tokens + error * share / (total or 1))
