"""Finds, for each model of a session, the way of measuring text that best predicts its logged tokens."""

from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate
from operator import itemgetter
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from dshsuite.features.history.items import Item
from dshsuite.features.history.requests import Request

Replay = Literal["as billed", "as logged", "without reasoning"]
"""How a reply comes back in later prompts: with all its output tokens, as its text, or as part of that."""

BYTES_PER_TOKEN = 4
FRAME_TOKENS, CALL_FRAME_TOKENS = 6, 20
"""The markup around an item in DeepSeek's own format. That of a call is as its logs show it."""
ENVELOPE_BYTES = {"call": 80, "result": 110, "reasoning": 90, "assistant": 60, "user": 40, "context": 30}
"""The JSON around an item's text in a request."""
SCALES = (0.5, 2.0)
SCALE_PENALTY = 0.2
"""Given few steps, any ruler fits at some scale. This favours the one that needs the least scaling."""
LENGTH_PENALTY = 2
"""Most models count much as DeepSeek does, so the length of a text has to predict this much better."""


class Ruler(Struct, frozen=True):
    by_vocabulary: bool = True
    """Whether tokens follow DeepSeek's vocabulary, or else the length of the text."""
    replay: Replay = "as billed"
    scale: float = 1

    def sent(self, item: Item) -> float:
        """Estimate an item's tokens in a prompt, from its text."""
        if item.kind == "reasoning" and self.replay == "without reasoning":
            return 0
        if self.by_vocabulary:
            frame = CALL_FRAME_TOKENS if item.kind == "call" else FRAME_TOKENS
            return self.scale * (item.size.vocabulary + frame)
        return self.scale * (item.size.encoded + ENVELOPE_BYTES.get(item.kind, 0)) / BYTES_PER_TOKEN

    def written(self, item: Item) -> float:
        """Estimate an item's tokens as output."""
        if self.by_vocabulary:
            return self.scale * item.size.vocabulary + (CALL_FRAME_TOKENS if item.kind == "call" else 1)
        return self.scale * item.size.characters / BYTES_PER_TOKEN + 1


class _Growth(Struct, gc=False):
    """What a prompt gained since the request before it."""

    tokens: int
    output: int
    reply: list[Item]
    others: list[Item]
    removed: list[Item]


def rulers_for(requests: list[Request]) -> dict[tuple[str, str], Ruler]:
    """Return the best ruler for each route. One with no evidence gets the ruler of DeepSeek's API."""
    growths = defaultdict[tuple[str, str], list[_Growth]](list)
    prompt: list[Item] = []
    before = None
    for request in requests:
        if before is None or request.route != before.route:
            prompt[request.kept :] = request.added
            growth = _Growth(request.call.prompt, 0, [], prompt.copy(), [])
        else:
            old, new = set(prompt[request.kept :]), set(request.added)
            prompt[request.kept :] = request.added
            reply = list((new - old).intersection(before.reply))
            tokens, output = request.call.prompt - before.call.prompt, before.call.output if reply else 0
            growth = _Growth(tokens, output, reply, list((new - old).difference(reply)), list(old - new))
        if not any(item.is_open_ended for item in growth.others) and not _loses_history(growth):
            growths[request.route].append(growth)
        before = request
    rulers = defaultdict[tuple[str, str], Ruler](Ruler)
    for route, each in growths.items():
        rulers[route] = _best_ruler(each, [request for request in requests if request.route == route])
    return rulers


def _loses_history(growth: _Growth) -> bool:
    """Return whether messages were removed. Their errors would drown those of a step."""
    return any(item.kind not in ("system", "tools") or item.is_open_ended for item in growth.removed)


def _best_ruler(growths: list[_Growth], requests: list[Request]) -> Ruler:
    """Return the ruler that is closest to both the prompts and the outputs."""
    replays = get_args(Replay) if any(growth.reply for growth in growths) else ("as billed",)
    best = []
    for by_vocabulary in (True, False):
        fits = (_fit(Ruler(by_vocabulary, replay), growths) for replay in replays)
        error, ruler = min(fits, key=itemgetter(0))
        error += sum(abs(each.call.output - sum(map(ruler.written, each.reply))) for each in requests)
        best.append((error if by_vocabulary else error * LENGTH_PENALTY, ruler))
    return min(best, key=itemgetter(0))[1]


def _fit(ruler: Ruler, growths: list[_Growth]) -> tuple[float, Ruler]:
    """Scale a ruler to the least absolute error, which outliers do not sway. Return the error too."""
    points = []
    for growth in growths:
        is_billed = ruler.replay == "as billed"
        measured = sum(map(ruler.sent, growth.others if is_billed else growth.others + growth.reply))
        measured -= sum(map(ruler.sent, growth.removed))
        points.append((measured, growth.tokens - (growth.output if is_billed else 0)))
    ratios = sorted((logged / measured, measured) for measured, logged in points if measured > 0)
    if not ratios:
        return sum(abs(logged) for _measured, logged in points), ruler
    weights = list(accumulate(weight for _ratio, weight in ratios))
    median = ratios[bisect_left(weights, weights[-1] / 2)][0]
    scale = min(max(median, SCALES[0]), SCALES[1])
    error = sum(abs(logged - scale * measured) for measured, logged in points)
    return error + SCALE_PENALTY * abs(scale - 1) * weights[-1], replace(ruler, scale=scale)
