"""The things that a prompt is made of, and that a bill is split among."""

import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct

from dshsuite.logs.events import tool_result_of
from dshsuite.logs.passages import Passage
from dshsuite.pricing.tokens import estimate
from dshsuite.redaction import redacted
from dshsuite.text import one_line, printable

Kind = Literal[
    "system", "tools", "user", "context", "reasoning", "assistant", "call", "result",
    "compaction", "side", "unlogged",
]  # fmt: skip
Block = dict[str, Any]

SUBJECT_LENGTH = 120
IMAGE_TOKENS = (184, 1_024)
PIXELS_PER_TOKEN = 42 * 42
"""DeepSeek's published figures for an image: its least and most tokens, and the size of one."""
ARGUMENT_FRAME_TOKENS = 11
"""The markup around each argument of a call, as DeepSeek's logs show it."""
_READING_TOOLS = ("read", "read_image")


class Size(Struct, frozen=True, array_like=True, gc=False):
    """The length of an item by each measure that may predict its tokens."""

    vocabulary: float = 0
    """Estimated tokens in DeepSeek's vocabulary."""
    encoded: int = 0
    """Bytes as JSON."""
    characters: int = 0

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(estimate(text), len(msgspec.json.encode(text)), len(text))

    @classmethod
    def of_json(cls, text: str, value: object) -> Self:
        """Measure JSON as it was written. It is sent on as its `value`, without needless escapes."""
        return cls(estimate(text), _json_bytes(value), len(text))

    @classmethod
    def of_call(cls, call: Passage, arguments: Block) -> Self:
        """Measure a call. DeepSeek writes its arguments as plain text in markup, and not as JSON."""
        values = (
            each if isinstance(each, str) else json.dumps(each, ensure_ascii=False)
            for each in arguments.values()
        )
        text = " ".join([call.name, *arguments, *values]) if arguments else call.name + call.body
        tokens = estimate(text) + ARGUMENT_FRAME_TOKENS * len(arguments)
        return cls(tokens, _json_bytes([call.name, arguments]), len(call.name + call.body))


class Item(Struct, eq=False, array_like=True, gc=False):
    """A message, a call, a result, a stretch of reasoning, the system prompt or one tool's schema."""

    kind: Kind
    subject: str
    """The start of its text, or what it is about. Pass it through `shown`."""
    size: Size = Size()
    tool: str = ""
    path: str = ""
    """The file that a call or its result is about."""
    is_image: bool = False
    is_open_ended: bool = False
    """The log does not hold all of it, so only the provider's figures tell its size."""
    is_rewrite: bool = False
    """It took the place of earlier messages."""
    is_repeat: bool = False
    """A result that was fetched before: the same part of a file, or the same text from the same call."""
    session: str = ""
    turn: int = 0
    seq: int | None = None
    position: int = 0
    """Its place among the items of the event `seq`."""
    at: float = 0

    tokens: float = 0
    """Its size in a prompt."""
    requests: int = 0
    """How many requests carried it."""
    billed_tokens: float = 0
    """Its tokens as output and in all those requests."""
    output: float = 0
    miss: float = 0
    cache_read: float = 0

    @property
    def cost(self) -> float:
        return self.output + self.miss + self.cache_read


class Messages:
    """Turns the messages of one session into items. It remembers calls, to name their results."""

    def __init__(self, cwd: str | None) -> None:
        self._cwd = cwd
        self._calls: dict[str, tuple[Item, str]] = {}
        self._fetched: set[tuple[str, int]] = set()

    def system(self, text: str) -> list[Item]:
        return [Item("system", _subject(text), Size.of(text))] if text else []

    def user(self, message: Block) -> list[Item]:
        source, blocks = message["source"], message["content"]
        text = _text_of(blocks)
        sender = str(source.get("plugin") or source.get("kind", "user")).removeprefix("plugin:")
        if sender == "user":
            item = Item("user", _subject(text), Size.of(text))
        else:
            kind: Kind = "compaction" if "compact" in sender else "context"
            item = Item(kind, _subject(f"{sender}: {source.get('label') or text}"), Size.of(text))
        return [item, *_attachments(item, blocks)]

    def reply(self, message: Block) -> list[Item]:
        items = []
        for block in message["content"]:
            if block["type"] == "tool-call":
                items.append(self._call(block))
            elif block.get("text"):
                kind: Kind = "reasoning" if block["type"] == "reasoning" else "assistant"
                items.append(Item(kind, _subject(block["text"]), Size.of(block["text"])))
        return items

    def result(self, message: Block, *, is_replacement: bool) -> list[Item]:
        call_id = message["source"].get("callId")
        call, request = self._calls.get(str(call_id)) or (Item("call", ""), "")
        result = tool_result_of(message)
        text = _text_of(result["content"])
        item = Item("result", call.subject, Size.of(text), call.tool, call.path)
        if not is_replacement and not result.get("isError"):
            fetch = request, 0 if call.tool in _READING_TOOLS else hash(text)
            item.is_repeat = fetch in self._fetched
            self._fetched.add(fetch)
        return [item, *_attachments(item, result["content"])]

    def forget_fetches(self) -> None:
        """Count no result as a repeat of one so far, as that may have left the context."""
        self._fetched.clear()

    def _call(self, block: Block) -> Item:
        logged = block["arguments"]
        body = logged if isinstance(logged, str) else msgspec.json.encode(logged).decode()
        call = Passage("call", body, str(block["name"]))
        arguments = call.arguments
        named = arguments.get("file_path") or (call.name == "str_replace_editor" and arguments.get("path"))
        path = self._shortened(named) if isinstance(named, str) else ""
        about = call.subject.replace(str(named), path) if path else call.subject
        item = Item("call", _subject(f"{call.name} {about}"), Size.of_call(call, arguments), call.name, path)
        request = f"{path} {arguments.get('offset')} {arguments.get('limit')}" if path else about
        self._calls[str(block.get("id"))] = item, f"{call.name} {request}"
        return item

    def _shortened(self, path: str) -> str:
        """Return a path from the session's folder, if it is in there. Windows paths take any separator."""
        file = PureWindowsPath(path)
        if self._cwd and file.is_relative_to(self._cwd):
            file = file.relative_to(self._cwd)
        return printable(file.as_posix())


def _json_bytes(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _subject(text: str) -> str:
    return text[: 4 * SUBJECT_LENGTH].strip()


@lru_cache(maxsize=4_096)
def shown(subject: str) -> str:
    """Return a subject as one line without secrets. This is slow, so it waits until the subject is shown."""
    return one_line(redacted(subject), SUBJECT_LENGTH)


def _text_of(blocks: list[Block]) -> str:
    return "\n".join(block["text"] for block in blocks if "text" in block)


def _attachments(owner: Item, blocks: list[Block]) -> Iterator[Item]:
    """Yield an item for each image or file in a message."""
    for block in blocks:
        if "text" not in block and not block.get("offloaded"):
            facts = block.get("attachment") or {}
            pixels = (facts.get("width") or 0) * (facts.get("height") or 0)
            tokens = min(max(IMAGE_TOKENS[0], pixels / PIXELS_PER_TOKEN), IMAGE_TOKENS[1])
            size = Size(tokens, int(facts.get("bytes") or 0) * 4 // 3)  # As base64.
            subject = _subject(f"[{block['type']}] {facts.get('name') or owner.subject}")
            is_image = block["type"] == "image"
            yield Item(owner.kind, subject, size, owner.tool, owner.path, is_image, is_open_ended=True)
