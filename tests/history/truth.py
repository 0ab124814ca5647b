"""What each part of a prompt really cost, worked out from the wire and the scripted model's own cache."""

import json
from collections import Counter, defaultdict

from dshsuite.demo.cache import CHARACTERS_PER_TOKEN, _encoded, _prompt_of
from dshsuite.demo.script import blocks_of

ONE_BY_ONE = ("reasoning", "assistant", "call", "result")
"""Items of these kinds are compared singly. The wire does not show where other messages begin."""


def _pieces(request):
    """Yield the kind, the identity and the bytes of each part of a request, in order."""
    yield "system", None, _encoded(request.system)
    for tool in request.body.get("tools", ()):
        if not tool.get("defer_loading"):
            yield "tools", None, _encoded(tool)
    for message in request.messages:
        for block in blocks_of(message.get("content")):
            block = {name: value for name, value in block.items() if name != "cache_control"}
            if block["type"] == "tool_addition":
                yield "tools", None, _encoded(request.tools[block["tool"]["name"]])
            elif block["type"] == "thinking":
                yield "reasoning", block["thinking"], _encoded(block)
            elif block["type"] == "tool_use":
                yield "call", block["id"], _encoded(block)
            elif block["type"] == "tool_result":
                yield "result", block["tool_use_id"], _encoded(block)
            elif message["role"] == "assistant":
                yield "assistant", block["text"], _encoded(block)
            else:
                yield "system" if message["role"] == "system" else "messages", None, _encoded(block)


def true_costs(exchanges, rates_of):
    """Return the cost by (kind, number). Each exchange is a request, its charge, and its scripted reply."""
    costs, numbers, calls = Counter(), defaultdict(dict), 0

    def key(kind, identity):
        return kind, identity and numbers[kind].setdefault(identity, len(numbers[kind]))

    for request, charge, reply in exchanges:
        rates, prompt, start = rates_of(charge), _prompt_of(request), 0
        cached = charge.cache_read * CHARACTERS_PER_TOKEN
        for kind, identity, piece in _pieces(request):
            end = min(prompt.index(piece.rstrip(b"]}"), start) + len(piece), len(prompt))
            read = max(0, min(end, cached) - start)
            costs[key(kind, identity)] += rates.cost(end - start - read, read, 0, 0) / CHARACTERS_PER_TOKEN
            start = end
        if reply is None:  # A summary.
            costs["messages", None] += rates.cost(0, 0, 0, charge.output)
            continue
        texts = {"reasoning": reply.thinking, "assistant": reply.text}
        written = {key(kind, text): len(text) for kind, text in texts.items() if text}
        for each in reply.calls:
            written["call", calls], calls = len(json.dumps(each)), calls + 1
        for part, length in written.items():
            costs[part] += rates.cost(0, 0, 0, charge.output) * length / sum(written.values())
    return costs


def misplaced_share(items, truth):
    """Return the share of the money that `why --json` puts on the wrong item."""
    ours, counts = Counter(), Counter()
    for item in sorted(items, key=lambda item: (item["seq"] or 0, item["position"])):
        kind = item["kind"] if item["kind"] in (*ONE_BY_ONE, "system", "tools") else "messages"
        is_image = item["subject"].startswith("[image]")
        counts[kind] += not is_image
        ours[kind, counts[kind] - 1 if kind in ONE_BY_ONE else None] += item["cost"]
    return sum(abs(ours[part] - truth[part]) for part in ours | truth) / 2 / truth.total()
