"""The readable texts in a log's events, in one shape for every version of the format."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from dshsuite.logs.events import MALFORMED, Event, parse_arguments, parse_event, tool_result_of
from dshsuite.text import one_line

PassageKind = Literal["user", "assistant", "reasoning", "call", "result", "context", "failure", "title"]

_SHELL_FAILURE = re.compile(
    r"^\[(?:Command finished with )?(exit code:? -?[1-9]\d*|timed out.*|killed by signal.*)\]$", re.MULTILINE
)
_SHELLS = ("bash", "pwsh")
_SUBJECTS = ("command", "pattern", "query", "file_path", "path", "url", "description", "name", "title")
"""The arguments that say what a call is about, best first."""
_BLOCK_KINDS: dict[str, PassageKind] = {"text": "assistant", "reasoning": "reasoning"}


class Change(Struct, rename="camel", gc=False):
    """A part of a file, before and after an edit."""

    old_text: str | None
    new_text: str


class Passage(Struct, gc=False):
    kind: PassageKind
    body: str
    """For a call, its arguments as JSON."""
    name: str = ""
    """The tool of a call, or the source of context."""
    call_id: str = ""
    is_error: bool = False
    changes: tuple[Change, ...] = ()
    """What an edit changed, where its result says."""

    @property
    def arguments(self) -> dict[str, Any]:
        return parse_arguments(self.body)

    @property
    def text(self) -> str:
        """The whole text. For a call, that is its tool and then a line for each argument."""
        if self.kind != "call":
            return self.body
        return "\n".join([self.name, *(list(_spelled_out(self.arguments)) or [self.body.removeprefix("{}")])])

    @property
    def subject(self) -> str:
        """What a call is about, such as its command or its file, in one line."""
        return self.subject_within(None)

    def failure_of(self, tool: str) -> str | None:
        """Return why the call with this result failed, or None. To DSH a failing command is no error."""
        noted = _SHELL_FAILURE.findall(self.body[-1_000:]) if tool in _SHELLS else []
        if noted:
            return str(noted[-1])
        return self.body.strip() or "error" if self.is_error else None

    def subject_within(self, folder: str | None) -> str:
        """Return the subject. A file in `folder` is named from there."""
        arguments = self.arguments
        match arguments:
            case {"questions": [{"question": str(question)}, *_others]}:
                return one_line(question)
            case {"todos": [*todos]}:
                contents = (str(todo.get("content", "")) for todo in todos if isinstance(todo, dict))
                return one_line("; ".join(contents))
        name = next((name for name in _SUBJECTS if isinstance(arguments.get(name), str)), "")
        verb = ""
        if self.name == "str_replace_editor":
            verb, name = arguments.get("command", ""), "path"
        subject = str(arguments.get(name) or self.text.removeprefix(self.name))
        if folder and name.endswith("path") and subject.startswith((f"{folder}/", f"{folder}\\")):
            subject = subject[len(folder) + 1 :]
        return one_line(f"{verb} {subject}")


class _Data(Struct, rename="camel", gc=False):
    """The fields of a message's event. Its `stream` and most of its `meta` are large, and never decoded."""

    message: dict[str, Any] | None = None
    content: list[dict[str, Any]] = []
    source: dict[str, Any] = {}
    call_id: str = ""
    is_error: bool = False
    meta: Raw = Raw(b"{}")

    def as_message(self) -> dict[str, Any]:
        """Return the message. A user's has no wrapper, and in early logs of version 0 none has."""
        source = self.source or {"callId": self.call_id}
        return self.message or {"content": self.content, "source": source, "isError": self.is_error}


class _EditMeta(Struct, gc=False):
    diffs: tuple[Change, ...] = ()


_decode_data = msgspec.json.Decoder(_Data).decode
_decode_meta = msgspec.json.Decoder(_EditMeta).decode


def readable_events(batch: bytes) -> Iterator[tuple[bytes, Event]]:
    """Yield each line of a batch with its event. A malformed line is left out."""
    for line in batch.split(b"\n"):
        try:
            if line:
                yield line, parse_event(line)
        except MALFORMED:
            continue


def passages_of(event: Event) -> list[Passage]:
    """Return the texts of an event; none if it is malformed, or only shortens an earlier result."""
    read = _READERS.get(event.type)
    if read is None or (event.type == "tool/result" and isinstance(event.surface_op, dict)):
        return []
    try:
        return read(event)
    except MALFORMED:
        return []


def message_of(event: Event) -> dict[str, Any]:
    return _decode_data(event.data).as_message()


def text_of_blocks(blocks: list[dict[str, Any]]) -> str:
    """Return the text of a message. A block that has none, such as an image, is named in brackets."""
    return "\n".join(block["text"] if "text" in block else f"[{block['type']}]" for block in blocks)


def _spelled_out(value: object, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _spelled_out(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _spelled_out(item, name)
    else:
        yield f"{name}: {value}"


def _user(event: Event) -> list[Passage]:
    message = message_of(event)
    source, text = message["source"], text_of_blocks(message["content"])
    if source["kind"] == "user":
        return [Passage("user", text)]
    return [Passage("context", text, str(source.get("plugin") or source["kind"]))]


def _assistant(event: Event) -> list[Passage]:
    blocks = message_of(event)["content"]
    texts = (
        (_BLOCK_KINDS[block["type"]], block["text"]) for block in blocks if block["type"] in _BLOCK_KINDS
    )
    return [Passage(kind, text) for kind, text in texts if text.strip()]


def _call_in(data: dict[str, Any], call_id: object) -> Passage:
    arguments = data["arguments"]
    body = arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
    return Passage("call", body, str(data["name"]), str(call_id))


def _result_in(data: _Data, call_id: object) -> Passage:
    result = tool_result_of(data.as_message())
    passage = Passage(
        "result", text_of_blocks(result["content"]), "", str(call_id), bool(result.get("isError"))
    )
    with suppress(msgspec.ValidationError):  # A plugin's `meta` may have any shape.
        passage.changes = _decode_meta(data.meta).diffs
    return passage


def _call(event: Event) -> list[Passage]:
    data = event.read()
    return [_call_in(data, data["callId"])]


def _result(event: Event) -> list[Passage]:
    data = _decode_data(event.data)
    return [_result_in(data, data.as_message()["source"]["callId"])]


def _call_from_code(event: Event) -> list[Passage]:
    call_id = f"code:{event.seq}"
    return [_call_in(event.read(), call_id), _result_in(_decode_data(event.data), call_id)]


def _command(event: Event) -> list[Passage]:
    data = event.read()
    return [Passage("call", (data.get("args") or "").strip(), f"/{data['name']}", str(data["commandId"]))]


def _command_result(event: Event) -> list[Passage]:
    data = event.read()
    return [
        Passage("result", str(data.get("text") or ""), "", str(data["commandId"]), data["kind"] == "error")
    ]


def _failure(failure: dict[str, Any]) -> list[Passage]:
    return [Passage("failure", ": ".join(filter(None, (failure.get("code"), failure["message"]))))]


def _turn_end(event: Event) -> list[Passage]:
    reason = event.read()["reason"]
    return (
        _failure(reason.get("error") or reason.get("failure") or reason) if reason["kind"] == "error" else []
    )


def _chunk(chunk: dict[str, Any]) -> list[Passage]:
    return _failure(chunk["reason"]["failure"]) if chunk["type"] == "finish" else []


_READERS: dict[str, Callable[[Event], list[Passage]]] = {
    "user/message": _user,
    "steering/message": _user,
    "assistant/message": _assistant,
    "assistant/attempt": lambda event: _chunk(event.read()["stream"][-1]["chunk"]),
    "assistant/chunk": lambda event: _chunk(event.read()["chunk"]),
    "tool/call": _call,
    "tool/result": _result,
    "tool/ptc-dispatch": _call_from_code,
    "tool/code-dispatch": _call_from_code,
    "command/run": _command,
    "command/done": _command_result,
    "turn/end": _turn_end,
    "session/title": lambda event: [Passage("title", str(event.read()["title"]))],
}
