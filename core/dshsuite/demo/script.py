"""What a scripted model is asked, and the replies that it can give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Request:
    """A request as it came over the wire, in either API."""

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
        return effort or self.body.get("reasoning_effort")

    @property
    def system(self) -> str:
        first = self.messages[0]
        return _text(self.body.get("system", first["content"] if first["role"] == "system" else ""))

    @property
    def tools(self) -> dict[str, Any]:
        tools = (tool.get("function", tool) for tool in self.body.get("tools", ()))
        return {tool["name"]: tool for tool in tools}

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
        parts = (part for message in self.messages for part in (message, *_blocks(message.get("content"))))
        return [
            _text(part.get("content"))
            for part in parts
            if part.get("type") == "tool_result" or part.get("role") == "tool"
        ]


@dataclass(frozen=True)
class Say:
    """A reply: text, tool calls, or both. One with no call ends the turn."""

    text: str = ""
    calls: tuple[tuple[str, dict[str, Any]], ...] = ()
    stop_reason: str | None = None
    thinking: str = ""

    def __add__(self, other: "Say") -> "Say":
        return Say(self.text + other.text, self.calls + other.calls, thinking=self.thinking + other.thinking)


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


def think(thought: str) -> Say:
    return Say(thinking=thought)


def bash(command: str, description: str = "Run a command") -> Say:
    return call("bash", command=command, description=description)


def _blocks(content: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content or ())


def _text(content: Any) -> str:
    return "\n".join(block["text"] for block in _blocks(content) if block["type"] == "text")
