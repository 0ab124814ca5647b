"""What a scripted model is asked, and the replies that it can give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class ModelRequest:
    """A request as it came over the wire, in either API."""

    body: dict[str, Any]
    path: str
    session: str | None
    """DeepSeek's provider names the session; others do not."""
    at: float
    key: str = ""

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def effort(self) -> str | None:
        effort: str | None = self.body.get("output_config", {}).get("effort")
        return effort or self.body.get("reasoning_effort")

    @property
    def thinks(self) -> bool:
        """Whether this asks one of DeepSeek's models for thinking mode."""
        return self.model.startswith("deepseek") and self.body.get("thinking", {}).get("type") == "enabled"

    @property
    def has_image(self) -> bool:
        blocks = [block for message in self.messages for block in blocks_of(message.get("content"))]
        nested = [inner for block in blocks for inner in blocks_of(block.get("content"))]
        return any(block["type"] in ("image", "image_url") for block in (*blocks, *nested))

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
        parts = (part for message in self.messages for part in (message, *blocks_of(message.get("content"))))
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
    """`max_tokens`, or a word that goes out as it is, such as `error` or `content_filter`."""
    thinking: str = ""
    pause: float = 0
    """Seconds before each event of the stream."""
    by_word: bool = False
    """Each word of the text is an event of its own."""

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


@dataclass(frozen=True)
class KeepAlive:
    """Status 200, then keep-alive lines alone, until DSH gives up or the model is stopped."""


@dataclass(frozen=True)
class ErrorInStream:
    """Status 200, then an error in place of the reply."""

    code: int = 503
    message: str = "No room in the queue."


@dataclass(frozen=True)
class CutOff:
    """Status 200 and the start of a reply. Then the stream closes, or with `stalls` it is only kept alive."""

    stalls: bool = False


NO_CREDIT = Fail(400, "Your credit balance is too low.")
NO_SUCH_MODEL = Fail(404, "The model does not exist, or you do not have access to it.")
NO_SUCH_EFFORT = Fail(400, "This effort is not supported for this model.")

Reply = Say | Fail | Hang | KeepAlive | ErrorInStream | CutOff
Line = Reply | Callable[[ModelRequest], Reply | None]
"""A reply, or a function that makes one when the request arrives. None from it means "Done."."""


def call(tool: str, /, **arguments: Any) -> Say:
    return Say(calls=((tool, arguments),))


def think(thought: str) -> Say:
    return Say(thinking=thought)


def bash(command: str, description: str = "Run a command") -> Say:
    return call("bash", command=command, description=description)


def blocks_of(content: Any) -> list[dict[str, Any]]:
    """A message's content as a list of blocks."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content or ())


def _text(content: Any) -> str:
    return "\n".join(block["text"] for block in blocks_of(content) if block["type"] == "text")
