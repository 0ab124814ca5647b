"""Fold a session's events into the few facts that a list of sessions shows."""

from typing import Any

from msgspec import Struct, field

from dshsuite.logs.events import Event, Header
from dshsuite.text import one_line

Counts = tuple[int, int, int, int]
"""Input, cache read, cache write and output tokens."""

_NO_TOKENS: Counts = (0, 0, 0, 0)
_USAGE_KEYS = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens")
_ASKING_TOOLS = ("ask_user_question", "exit_plan_mode")


class Summary(Struct):
    header: Header
    title: str = ""
    provider: str | None = None
    model: str | None = None
    """Of the latest request."""
    context_tokens: int = 0
    context_window: int | None = None
    tokens: Counts = _NO_TOKENS
    updated_at: float = 0
    turn_open: bool = False
    error: str | None = None
    """Why the latest turn failed."""
    awaiting: set[str] = field(default_factory=set)
    """Approvals and questions that have no answer yet."""
    sampled_step: tuple[int, int] | None = None
    sample: Counts = _NO_TOKENS
    """The usage of `sampled_step`, which a later figure for the same attempt replaces."""

    def fold(self, event: Event) -> None:
        if handler := _HANDLERS.get(event.type):
            handler(self, event)
        self.updated_at = max(self.updated_at, event.time / 1000)
        if event.seq is not None and event.seq == self.header.seed_length - 1:
            self._disown()

    def _disown(self) -> None:
        """Everything so far was a copy of the parent's events, which count for the parent."""
        self.tokens, self.sampled_step, self.turn_open, self.error = _NO_TOKENS, None, False, None
        self.awaiting.clear()
        if self.header.origin == "subagent":
            self.title = ""

    def _add(self, counts: Counts, replacing: Counts = _NO_TOKENS) -> None:
        self.tokens = tuple(map(lambda total, new, old: total + new - old, self.tokens, counts, replacing))  # type: ignore[assignment]

    def _on_usage(self, event: Event) -> None:
        data = event.read()
        chunks = (
            [data["chunk"]] if "chunk" in data else [item.get("chunk") for item in data.get("stream", ())]
        )
        streamed = (chunk["usage"] for chunk in reversed(chunks) if chunk and chunk.get("type") == "usage")
        if usage := data.get("usage") or next(streamed, None):
            step, counts = (data["turn"], data["step"]), _counts(usage)
            self._add(counts, self.sample if step == self.sampled_step else _NO_TOKENS)
            self.sampled_step, self.sample = step, counts
            self.context_tokens = sum(counts[:3])

    def _on_retry(self, _event: Event) -> None:
        self.sampled_step = None

    def _on_compaction(self, event: Event) -> None:
        self._add(_counts(event.read().get("usage") or {}))

    def _on_request(self, event: Event) -> None:
        config = event.read()["header"]["config"]
        self.provider, self.model = one_line(config["provider"]), one_line(config["model"])

    def _on_context(self, event: Event) -> None:
        self.context_window = event.read().get("contextWindow")

    def _on_user_message(self, event: Event) -> None:
        if not self.title and (data := event.read()).get("source", {}).get("kind") == "user":
            self.title = one_line(" ".join(block.get("text", "") for block in data["content"]))

    def _on_title(self, event: Event) -> None:
        data = event.read()
        if self.header.origin != "subagent" or "label" in data or not self.title:
            self.title = one_line(data.get("title") or data.get("label") or self.title)

    def _on_turn_start(self, _event: Event) -> None:
        self.turn_open, self.error = True, None

    def _on_turn_end(self, event: Event) -> None:
        reason = event.read().get("reason") or {}
        self.turn_open = False
        self.awaiting.clear()
        if reason.get("kind") == "error":
            self.error = one_line((reason.get("error") or {}).get("message") or "error")

    def _on_seed_end(self, event: Event) -> None:
        if self.header.is_seeded and event.read().get("inherited"):
            self._disown()

    def _on_tool_call(self, event: Event) -> None:
        if (data := event.read())["name"] in _ASKING_TOOLS:
            self.awaiting.add(data["callId"])

    def _on_tool_result(self, event: Event) -> None:
        if self.awaiting:
            self.awaiting.discard(event.read()["message"]["source"]["callId"])

    def _on_approval_asked(self, event: Event) -> None:
        self.awaiting.add(event.read()["id"])

    def _on_approval_decided(self, event: Event) -> None:
        self.awaiting.discard(event.read()["id"])


def _counts(usage: dict[str, Any]) -> Counts:
    return tuple(int(usage.get(key) or 0) for key in _USAGE_KEYS)  # type: ignore[return-value]


_HANDLERS = {
    "assistant/message": Summary._on_usage,
    "assistant/attempt": Summary._on_usage,
    "assistant/chunk": Summary._on_usage,
    "llm/retry-started": Summary._on_retry,
    "compaction/summary": Summary._on_compaction,
    "request/header": Summary._on_request,
    "request/context": Summary._on_context,
    "user/message": Summary._on_user_message,
    "session/title": Summary._on_title,
    "subagent/descriptor": Summary._on_title,
    "turn/start": Summary._on_turn_start,
    "turn/end": Summary._on_turn_end,
    "session/end-seed": Summary._on_seed_end,
    "tool/call": Summary._on_tool_call,
    "tool/result": Summary._on_tool_result,
    "approval/asked": Summary._on_approval_asked,
    "approval/decided": Summary._on_approval_decided,
}
