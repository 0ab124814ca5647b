"""The requests that a real provider answers with status 400."""

from dshsuite.demo.script import ModelRequest, blocks_of

TEXT_ONLY_MODELS = frozenset({"deepseek-v4-pro"})


def why_invalid(request: ModelRequest) -> str | None:
    """The provider's error message, or None for a valid request."""
    return _unpaired_call(request) or _missing_thinking(request) or _unreadable_image(request)


def _unpaired_call(request: ModelRequest) -> str | None:
    unanswered: set[str] = set()
    for message in request.messages:
        blocks = blocks_of(message.get("content"))
        results = {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"}
        if message["role"] == "tool":
            results = {message["tool_call_id"]}
        if not results <= unanswered:
            return "Each `tool_result` block must have a corresponding `tool_use` block."
        unanswered -= results
        if message["role"] == "tool":
            continue
        if unanswered:
            break
        calls = [*message.get("tool_calls", ()), *(block for block in blocks if block["type"] == "tool_use")]
        unanswered = {call["id"] for call in calls}
    return "`tool_use` ids were found without `tool_result` blocks immediately after." if unanswered else None


def _missing_thinking(request: ModelRequest) -> str | None:
    if not request.thinks:
        return None
    for message in request.messages:
        kinds = {block["type"] for block in blocks_of(message.get("content"))}
        if "tool_use" in kinds and "thinking" not in kinds:
            return "The `content[].thinking` in the thinking mode must be passed back to the API."
        if message.get("tool_calls") and "reasoning_content" not in message:
            return "The `reasoning_content` in the thinking mode must be passed back to the API."
    return None


def _unreadable_image(request: ModelRequest) -> str | None:
    if request.model in TEXT_ONLY_MODELS and request.has_image:
        return "This model does not support image input."
    return None
