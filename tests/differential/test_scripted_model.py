"""The scripted model's cache and refusals, on which the other tests' conclusions rest."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.demo.cache import CHARACTERS_PER_TOKEN, PrefixCache
from dshsuite.demo.script import ModelRequest
from dshsuite.demo.validation import why_invalid
from tests.support import FLASH, PRO

TASK = {"role": "user", "content": [{"type": "text", "text": "word " * 800}]}
TOOL = {"name": "read", "description": "Reads. " * 100}
CALL = {"type": "tool_use", "id": "1", "name": "read", "input": {}}
THOUGHT = {"type": "thinking", "thinking": "Hm."}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "text"}]}
CHAT_CALL = {"role": "assistant", "content": "", "tool_calls": [{"id": "1"}]}
CHAT_RESULT = {"role": "tool", "tool_call_id": "1", "content": "text"}
IMAGE = {"role": "user", "content": [{"type": "image"}]}


def request(*messages, **fields):
    body = {"model": FLASH, "thinking": {"type": "enabled"}, "tools": [TOOL], "messages": [TASK, *messages]}
    return ModelRequest(body | fields, "/v1/messages", None, 0)


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


@given(st.lists(st.text("ab", max_size=30), min_size=2, max_size=8))
def test_the_longest_shared_prefix_is_cached(texts):
    cache = PrefixCache()
    cache.read(request(system=""))
    start = cache.read(request(system="z"))[1]
    for index, text in enumerate(texts):
        _uncached, cached = cache.read(request(system=text + str(index)))
        starts = [text[:length] for length in range(len(text) + 1)]
        shared = max(
            (len(s) for s in starts for earlier in texts[:index] if earlier.startswith(s)), default=0
        )
        assert cached - start in (shared // CHARACTERS_PER_TOKEN, shared // CHARACTERS_PER_TOKEN + 1)


@pytest.mark.parametrize(
    "change",
    [
        {"model": PRO},
        {"output_config": {"effort": "max"}},
        {"system": "New."},
        {"tools": [{"name": "a"}, TOOL]},
    ],
)
def test_a_change_ahead_of_the_messages_loses_them(change):
    cache = PrefixCache()
    size, _cached = cache.read(request())
    assert cache.read(request(**change))[1] < size / 100
    assert cache.read(request()) == (0, size)


def test_half_an_emoji_keeps_the_prefix():
    cache = PrefixCache()
    size, _cached = cache.read(request())
    assert cache.read(request(assistant({"type": "text", "text": "\ud83d"})))[1] == size


def test_a_deferred_tool_keeps_the_prefix_and_is_billed_once():
    cache = PrefixCache()
    size, _cached = cache.read(request())
    reference = {"type": "tool_addition", "tool": {"type": "tool_reference", "name": "late"}}
    late = TOOL | {"name": "late", "defer_loading": True}
    added = request({"role": "system", "content": [reference]}, tools=[TOOL, late])
    uncached, cached = cache.read(added)
    assert (cached, uncached > len(TOOL["description"]) / CHARACTERS_PER_TOKEN) == (size, True)
    assert cache.read(added)[0] == 0


@pytest.mark.parametrize(
    ("sent", "complaint"),
    [
        (request(assistant(THOUGHT, CALL), RESULT, IMAGE), None),
        (request(assistant(CALL), RESULT, thinking={"type": "disabled"}), None),
        (request(CHAT_CALL | {"reasoning_content": "Hm."}, CHAT_RESULT), None),
        (request(assistant(CALL), RESULT), "thinking"),
        (request(CHAT_CALL, CHAT_RESULT), "reasoning_content"),
        (request(assistant(THOUGHT, CALL)), "without `tool_result`"),
        (request(CHAT_CALL, TASK), "without `tool_result`"),
        (request(RESULT), "corresponding `tool_use`"),
        (request(IMAGE, model=PRO), "image"),
    ],
)
def test_invalid_requests_are_named(sent, complaint):
    reason = why_invalid(sent)
    assert complaint in reason if complaint else reason is None
