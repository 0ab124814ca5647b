"""A scripted reply as server-sent events, in each of the two APIs that DSH speaks."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dshsuite.demo.script import ErrorInStream, Say


@dataclass(frozen=True)
class Charge:
    """One line of the model's own bill."""

    session: str | None
    model: str
    input: int = 0
    cache_read: int = 0
    output: int = 0
    effort: str | None = None


@dataclass(frozen=True)
class ApiFormat:
    """How one API streams a reply or an error."""

    reply: Callable[[Say, Charge, int], list[str]]
    """Returns a reply's events. The number makes its ids unique."""
    error: Callable[[ErrorInStream], str]
    events_to_first_text: int


def format_at(path: str) -> ApiFormat | None:
    formats = {
        "messages": ApiFormat(_messages, _messages_error, events_to_first_text=3),
        "completions": ApiFormat(_chat_completions, _chat_completions_error, events_to_first_text=1),
    }
    return formats.get(path.partition("?")[0].rpartition("/")[2])


def _messages(reply: Say, charge: Charge, number: int) -> list[str]:
    blocks: list[list[dict[str, Any]]] = []
    if reply.thinking:
        thought = {"type": "thinking_delta", "thinking": reply.thinking}
        signature = {"type": "signature_delta", "signature": f"signed-by-{charge.model}"}
        blocks.append([{"type": "thinking", "thinking": ""}, thought, signature])
    if reply.text:
        pieces = re.split(r"(?<=\s)(?=\S)", reply.text) if reply.by_word else [reply.text]
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
        blocks.append([{"type": "text", "text": ""}, *deltas])
    for index, (name, arguments) in enumerate(reply.calls):
        start = {"type": "tool_use", "id": f"call_{number}_{index}", "name": name, "input": {}}
        blocks.append([start, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}])
    usage = {
        "input_tokens": charge.input,
        "cache_read_input_tokens": charge.cache_read,
        "output_tokens": charge.output,
    }
    message = {"id": f"msg_{number}", "role": "assistant", "model": charge.model, "content": []}
    events: list[dict[str, Any]] = [
        {"type": "message_start", "message": {**message, "usage": {**usage, "output_tokens": 0}}}
    ]
    for index, (start, *deltas) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": start},
            *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
            {"type": "content_block_stop", "index": index},
        ]
    stop_reason = reply.stop_reason or ("tool_use" if reply.calls else "end_turn")
    events += [
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]
    return [_named_event(event) for event in events]


def _messages_error(error: ErrorInStream) -> str:
    return _named_event({"type": "error", "error": {"code": error.code, "message": error.message}})


def _named_event(event: dict[str, Any]) -> str:
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"


def _chat_completions(reply: Say, charge: Charge, number: int) -> list[str]:
    calls = [
        {
            "index": index,
            "id": f"call_{number}_{index}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for index, (name, arguments) in enumerate(reply.calls)
    ]
    parts = {"reasoning_content": reply.thinking, "content": reply.text, "tool_calls": calls}
    stop_reason = "length" if reply.stop_reason == "max_tokens" else reply.stop_reason
    finish = stop_reason or ("tool_calls" if calls else "stop")
    usage = {
        "prompt_tokens": charge.input + charge.cache_read,
        "prompt_tokens_details": {"cached_tokens": charge.cache_read},
        "completion_tokens": charge.output,
    }
    chunks: list[dict[str, Any]] = [
        *({"choices": [{"index": 0, "delta": {name: part}}]} for name, part in parts.items() if part),
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ]
    lines = (json.dumps({"id": f"chat_{number}", "model": charge.model, **chunk}) for chunk in chunks)
    return [f"data: {line}\n\n" for line in (*lines, "[DONE]")]


def _chat_completions_error(error: ErrorInStream) -> str:
    return f"data: {json.dumps({'error': {'code': error.code, 'message': error.message}})}\n\n"
