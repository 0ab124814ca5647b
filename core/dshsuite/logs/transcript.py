"""A session's log as a list of one-line entries. Whole texts stay on disk until they are asked for."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from dshsuite.logs.events import MALFORMED, Event, parse_event, tool_result_of
from dshsuite.logs.follow import newest_generation
from dshsuite.logs.frames import DamagedLog, read_batches
from dshsuite.text import one_line

Kind = Literal[
    "user", "context", "assistant", "thinking", "call", "result", "failure", "route", "child", "todo"
]
Part = tuple[Kind, str]

PREVIEW = 160


class TranscriptEntry(Struct, frozen=True, gc=False):
    number: int
    at: float
    kind: Kind
    preview: str
    offset: int
    """Where its batch starts in the log."""
    place: int
    """Its position among the parts of that batch."""


class Todo(Struct, frozen=True):
    content: str
    status: str


class Transcript:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.entries: list[TranscriptEntry] = []
        self.todos: list[Todo] = []
        self.children: dict[int, str] = {}
        """The session that each `child` entry started, by entry number."""
        self.problem: str | None = None
        self._file: tuple[str, int] | None = None
        self._offset = 0
        self._route = ""
        self._next_route: tuple[Event, Kind, str, int, int] | None = None

    def catch_up(self) -> Iterator[None]:
        """Read what was added, yielding after each batch so that the caller can draw or stop."""
        try:
            self._open_newest()
            for start, end, parts in self._batches(self._offset):
                for place, part in enumerate(parts):
                    with suppress(*MALFORMED):
                        self._add(*part, start, place)
                self._offset = end
                yield
        except (DamagedLog, OSError) as error:
            self.problem = str(error)

    def text_of(self, entry: TranscriptEntry) -> str:
        with suppress(DamagedLog, OSError, StopIteration, IndexError):
            _start, _end, parts = next(self._batches(entry.offset))
            return parts[entry.place][-1]
        return entry.preview

    def search(self, wanted: str, cancelled: Callable[[], bool]) -> list[int]:
        """Return the numbers of the entries whose whole text holds `wanted`, in any letter case."""
        wanted, places = wanted.casefold(), set()
        with suppress(DamagedLog, OSError):
            for start, _end, parts in self._batches(0):
                if cancelled():
                    break
                places |= {(start, at) for at, (*_, text) in enumerate(parts) if wanted in text.casefold()}
        return [entry.number for entry in self.entries if (entry.offset, entry.place) in places]

    def _open_newest(self) -> None:
        if newest := newest_generation(self.folder):
            status = Path(newest[1]).stat()
            if (newest[1], status.st_ino) != self._file or status.st_size < self._offset:
                self._file, self._offset, self._route = (newest[1], status.st_ino), 0, ""
                self.entries, self.todos, self.children, self.problem = [], [], {}, None
                self._next_route = None

    def _batches(self, start: int) -> Iterator[tuple[int, int, list[tuple[Event, Kind, str]]]]:
        if self._file is None:
            return
        with Path(self._file[0]).open("rb") as file:
            for batch, end in read_batches(file, start, compressed=self._file[0].endswith(".zstd")):
                yield start, end, [part for line in batch.split(b"\n") if line for part in _parts_of(line)]
                start = end

    def _add(self, event: Event, kind: Kind, text: str, offset: int, place: int) -> None:
        """Add an entry. A route waits until a model answers on it, as a header may have no request."""
        if kind == "route":
            self._next_route = None if text == self._route else (event, kind, text, offset, place)
            return
        if self._next_route and event.type.startswith("assistant/"):
            self._append(*self._next_route)
            self._next_route = None
        self._append(event, kind, text, offset, place)

    def _append(self, event: Event, kind: Kind, text: str, offset: int, place: int) -> None:
        if kind == "route":
            self._route = text
        elif kind == "todo":
            self.todos = [
                Todo(one_line(todo["content"]), str(todo["status"])) for todo in event.read()["todos"]
            ]
        elif kind == "child":
            self.children[len(self.entries)] = event.read()["childId"]
        self.entries.append(
            TranscriptEntry(
                len(self.entries), event.time / 1000, kind, one_line(text, PREVIEW), offset, place
            )
        )


def _parts_of(line: bytes) -> list[tuple[Event, Kind, str]]:
    """Return the texts to show for one line of the log; none if it is malformed."""
    with suppress(*MALFORMED):
        event = parse_event(line)
        repeats_a_result = event.type == "tool/result" and isinstance(event.surface_op, dict)
        if event.type in _READERS and not repeats_a_result:
            return [(event, kind, text) for kind, text in _READERS[event.type](event.read()) if text.strip()]
    return []


def _text(blocks: list[dict[str, Any]]) -> str:
    return "\n".join(block.get("text", f"[{block['type']}]") for block in blocks)


def _user(data: Any) -> list[Part]:
    return [("user" if data["source"]["kind"] == "user" else "context", _text(data["content"]))]


def _assistant(data: Any) -> list[Part]:
    kinds: dict[str, Kind] = {"text": "assistant", "reasoning": "thinking"}
    blocks = data.get("message", data)["content"]
    return [(kinds[block["type"]], block["text"]) for block in blocks if block["type"] in kinds]


def _call(data: Any) -> list[Part]:
    arguments = data["arguments"]
    with suppress(*MALFORMED):
        arguments = "\n".join(f"{name}: {value}" for name, value in json.loads(arguments).items())
    return [("call", f"{data['name']}\n{arguments}")]


def _result(data: Any) -> list[Part]:
    message = tool_result_of(data["message"])
    text = _text(message["content"])
    last_line = text.rstrip().rpartition("\n")[2]
    failed = message.get("isError") or (
        last_line.startswith("[exit code: ") and last_line != "[exit code: 0]"
    )
    return [("failure" if failed else "result", text)]


def _route(data: Any) -> list[Part]:
    config = data["header"]["config"]
    return [("route", f"{config['provider']}/{config['model']} {config.get('reasoningEffort', '')}".strip())]


def _failure(failure: Any) -> list[Part]:
    return [("failure", f"{failure['code']}: {failure['message']}")]


def _attempt(data: Any) -> list[Part]:
    return _failure(data["stream"][-1]["chunk"]["reason"]["failure"])


def _turn_end(data: Any) -> list[Part]:
    reason = data["reason"]
    if reason["kind"] == "error":
        return _failure(reason["error"])
    return [] if reason["kind"] == "completed" else [("failure", reason["kind"])]


def _todos(data: Any) -> list[Part]:
    return [("todo", "\n".join(f"{todo['status']}: {todo['content']}" for todo in data["todos"]) or "-")]


_READERS: dict[str, Callable[[Any], list[Part]]] = {
    "user/message": _user,
    "assistant/message": _assistant,
    "assistant/attempt": _attempt,
    "tool/call": _call,
    "tool/result": _result,
    "request/header": _route,
    "turn/end": _turn_end,
    "subagent/catalog": lambda data: [("child", data.get("label") or data["childId"])],
    "todo/write": _todos,
}
