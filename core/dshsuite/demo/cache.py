"""The prefix cache from which the scripted model bills."""

import json
import re
from bisect import bisect_left
from collections import defaultdict, deque

import msgspec

from dshsuite.demo.script import ModelRequest, blocks_of

CHARACTERS_PER_TOKEN = 4
PROMPTS_PER_ROUTE = 256
_CACHE_MARK = re.compile(rb', "cache_control": \{[^{}]*\}')


class PrefixCache:
    """Holds recent prompts for each model and effort. As at a real provider, all sessions share it."""

    def __init__(self) -> None:
        self._prompts: defaultdict[tuple[str, str | None], deque[bytes]] = defaultdict(
            lambda: deque(maxlen=PROMPTS_PER_ROUTE)
        )

    def clear(self) -> None:
        self._prompts.clear()

    def read(self, request: ModelRequest) -> tuple[int, int]:
        """Store the request's prompt, and return its uncached and its cached tokens."""
        prompt, held = _prompt_of(request), self._prompts[request.model, request.effort]
        # The longest shared prefix is shared with a neighbour in sorted order.
        below = max((earlier for earlier in held if earlier <= prompt), default=b"")
        above = min((earlier for earlier in held if earlier > prompt), default=b"")
        cached = max(_shared_length(below, prompt), _shared_length(above, prompt)) // CHARACTERS_PER_TOKEN
        if below and prompt.startswith(below):
            held.remove(below)
        held.append(prompt)
        return len(prompt) // CHARACTERS_PER_TOKEN - cached, cached


def _prompt_of(request: ModelRequest) -> bytes:
    """The request as one text, in the order in which a model reads it: system text, tools, messages."""
    deferred = {name: tool for name, tool in request.tools.items() if tool.get("defer_loading")}
    tools = [tool for name, tool in request.tools.items() if name not in deferred]
    messages = [{**message, "content": blocks_of(message.get("content"))} for message in request.messages]
    text = _encoded([request.body.get("system"), tools, messages])
    # A deferred tool is read where a message adds it, so the prefix before that message holds.
    for name, tool in deferred.items():
        text = text.replace(_encoded({"type": "tool_reference", "name": name}), _encoded(tool))
    # Without its closing brackets, a prompt is a prefix of the next one in its session.
    return _CACHE_MARK.sub(b"", text).rstrip(b"]}")


def _encoded(value: object) -> bytes:
    """Encode as JSON with msgspec, as the slower `json` would distort benchmarks of long sessions."""
    try:
        return msgspec.json.format(msgspec.json.encode(value), indent=0)
    except UnicodeEncodeError:  # DSH cuts text inside emoji.
        return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def _shared_length(earlier: bytes, prompt: bytes) -> int:
    if prompt.startswith(earlier):
        return len(earlier)
    return bisect_left(range(len(earlier)), True, key=lambda last: not prompt.startswith(earlier[: last + 1]))
