"""What a scripted model is asked, and the replies that it can give."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Request:
    """A request as it came over the wire."""

    body: dict[str, Any]
    path: str
    session: str | None
    """DeepSeek's provider names the session; others do not."""
    at: float

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def effort(self) -> str | None:
        effort: str | None = self.body.get("output_config", {}).get("effort")
        return effort

    @property
    def system(self) -> str:
        return _text(self.body.get("system", ""))

    @property
    def tools(self) -> dict[str, Any]:
        return {tool["name"]: tool for tool in self.body.get("tools", ())}

    @property
    def messages(self) -> list[dict[str, Any]]:
        return list(self.body["messages"])

    @property
    def user_text(self) -> str:
        """All user messages, without tool results."""
        return "\n".join(_text(message["content"]) for message in self.messages if message["role"] == "user")

    @property
    def results(self) -> list[str]:
        """The text of each tool result, oldest first."""
        blocks = (block for message in self.messages for block in _blocks(message["content"]))
        return [_text(block.get("content", "")) for block in blocks if block["type"] == "tool_result"]


@dataclass(frozen=True)
class Say:
    """A reply: text, tool calls, or both. One with no call ends the turn."""

    text: str = ""
    calls: tuple[tuple[str, dict[str, Any]], ...] = ()
    stop_reason: str | None = None

    def __add__(self, other: "Say") -> "Say":
        return Say(self.text + other.text, self.calls + other.calls)


@dataclass(frozen=True)
class Fail:
    """An HTTP error."""

    status: int
    message: str = "scripted failure"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Hang:
    """Silence, until DSH gives up or the model is stopped."""


Reply = Say | Fail | Hang
Line = Reply | Callable[[Request], Reply | None]
"""A function runs when its request arrives, while DSH waits. None from it is a plain "Done."."""


def call(tool: str, /, **arguments: Any) -> Say:
    return Say(calls=((tool, arguments),))


def bash(command: str, description: str = "Run a command") -> Say:
    return call("bash", command=command, description=description)


def stream(reply: Say, model: str, usage: dict[str, int], number: int) -> bytes:
    """`reply` as the server-sent events of the Messages API."""
    blocks: list[tuple[dict[str, Any], dict[str, Any]]] = []
    if reply.text:
        blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}))
    for index, (name, arguments) in enumerate(reply.calls):
        start = {"type": "tool_use", "id": f"call_{number}_{index}", "name": name, "input": {}}
        blocks.append((start, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
    message = {"id": f"msg_{number}", "role": "assistant", "model": model, "content": []}
    events: list[dict[str, Any]] = [
        {"type": "message_start", "message": {**message, "usage": {**usage, "output_tokens": 0}}}
    ]
    for index, (start, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": start},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop_reason = reply.stop_reason or ("tool_use" if reply.calls else "end_turn")
    events += [
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


def _blocks(content: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _text(content: Any) -> str:
    return "\n".join(block["text"] for block in _blocks(content) if block["type"] == "text")
