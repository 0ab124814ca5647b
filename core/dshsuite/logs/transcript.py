"""A session's log as a conversation: turns, what was said in them, and calls joined with their results."""

from bisect import bisect
from collections.abc import Callable
from contextlib import suppress
from difflib import unified_diff
from itertools import islice
from operator import attrgetter
from typing import Any, ClassVar, Literal

from msgspec import Struct

from dshsuite.logs.events import MALFORMED, NEWEST_VERSION, Event, parse_header
from dshsuite.logs.follow import LogFile
from dshsuite.logs.frames import DamagedLog, likely_batch_start, read_batches
from dshsuite.logs.meter import Meter
from dshsuite.logs.passages import Change, Passage, PassageKind, passages_of, readable_events, text_of_blocks
from dshsuite.logs.slices import Slice
from dshsuite.logs.summary import Summary

LONG_LOG_BYTES = 1_000_000
ENDING_BYTES = 100_000

_UNBILLED = ("tool/", "step/end", "user/", "agent/")
_CHANGED_TEXTS = (("old_string", "new_string"), ("old_str", "new_str"), ("", "content"), ("", "file_text"))
_EDITORS = ("edit", "write", "str_replace_editor")


class _Placed(Struct, gc=False):
    seq: int
    """The number of its event in the log."""
    at: float
    turn: int


class TurnHeading(_Placed):
    usage: tuple[Slice, ...] = ()
    """The model calls in the log for this turn."""
    until: float = float("inf")
    """When the next turn began."""
    steps: int = 0
    ended_at: float | None = None
    end_seq: int | None = None
    is_inherited: bool = False
    """A fork copied this turn from its parent, which paid for it."""
    text: ClassVar[str] = ""


class Utterance(_Placed):
    kind: PassageKind | Literal["route", "ending", "queued"]
    text: str
    """For an `ending`, DSH's word for why the turn was cut short."""
    source: str = ""


class ToolUse(_Placed):
    call: Passage
    cwd: str | None
    result: Passage | None = None
    result_seq: int | None = None
    seconds: float = 0
    child: str | None = None
    """The subagent that it started."""

    @property
    def text(self) -> str:
        return f"{self.call.text}\n\n{self.result.text}" if self.result else self.call.text

    @property
    def subject(self) -> str:
        return self.call.subject_within(self.cwd)

    @property
    def failure(self) -> str | None:
        return self.result.failure_of(self.call.name) if self.result else None

    def todos(self) -> list[tuple[str, str]]:
        """Return the status and the text of each item, if the call wrote a to-do list."""
        items = self.call.arguments.get("todos") if self.call.name == "todo_write" else None
        items = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
        return [(str(item.get("status")), str(item.get("content"))) for item in items]

    def diff(self) -> list[str]:
        """Return what an edit changed, as the lines of a unified diff without line numbers."""
        if self.call.name not in _EDITORS or self.failure:
            return []
        lines = []
        for change in (self.result and self.result.changes) or self._asked_changes():
            whole = unified_diff((change.old_text or "").splitlines(), change.new_text.splitlines(), n=2)
            lines += ["@@" if line.startswith("@@") else line for line in islice(whole, 2, None)]
        return lines[1:]

    def _asked_changes(self) -> list[Change]:
        texts = {name: value for name, value in self.call.arguments.items() if isinstance(value, str)}
        return [Change(texts.get(old), texts[new]) for old, new in _CHANGED_TEXTS if new in texts]


Entry = TurnHeading | Utterance | ToolUse


class Transcript:
    """Follows one session. Other threads may read its lists while `catch_up` adds to them."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._start(None)

    def _start(self, file: LogFile | None) -> None:
        self.entries: list[Entry] = []
        self.turns: list[TurnHeading] = []
        self.is_damaged = False
        self._file = file
        self._offset = 0
        self._summary: Summary | None = None
        self._open_calls: dict[str, ToolUse] = {}
        self._inboxes: dict[str, list[Utterance | None]] = {"next-step": [], "next-turn": []}
        self._route = self._next_route = ""

    @property
    def queued(self) -> list[Utterance]:
        """The user's messages that the agent has not taken up yet."""
        return [message for inbox in self._inboxes.values() for message in inbox if message]

    def catch_up(self) -> bool:
        """Read what was added to the log. Return whether there was anything."""
        file, known = LogFile.find(self.folder), self._file
        if file is None or file.version > NEWEST_VERSION:
            return False
        is_same = known and (known.path, known.status.st_ino) == (file.path, file.status.st_ino)
        if not is_same or file.status.st_size < self._offset:
            self._start(file)
        before = self._offset
        try:
            self._read(file.path)
        except (DamagedLog, OSError):
            self.is_damaged = True
        self._note_usage()
        return self._offset != before

    def ending(self) -> list[Entry]:
        """Return the last entries of a long log, to show while it is read. Of a short one, return none."""
        file, part = LogFile.find(self.folder), Transcript(self.folder)
        header = file.header() if file and file.status.st_size > LONG_LOG_BYTES else None
        if file and header and header.version <= NEWEST_VERSION:
            with suppress(DamagedLog, OSError), open(file.path, "rb") as source:  # noqa: PTH123
                near = file.status.st_size - ENDING_BYTES
                start = likely_batch_start(source, near, compressed=file.path.endswith(".zstd"))
                if start:
                    part._file, part._offset, part._summary = file, start, Summary(header)
                    part.catch_up()
        return part.entries

    def position_of(self, seq: int, query: str = "") -> int:
        """Return the position of the entry that shows an event, or else of the last one before it."""
        entries = self.entries
        shown = [
            at for at, each in enumerate(entries) if seq in (each.seq, getattr(each, "result_seq", None))
        ]
        matching = [at for at in shown if query.lower() in entries[at].text.lower()]
        return (matching or shown or [max(0, bisect(entries, seq, key=attrgetter("seq")) - 1)])[-1]

    def _read(self, path: str) -> None:
        with open(path, "rb") as file:  # noqa: PTH123
            for batch, end in read_batches(file, self._offset, compressed=path.endswith(".zstd")):
                if self._summary is None:
                    self._summary = Summary.starting(parse_header(batch.partition(b"\n")[0]))
                for line, event in readable_events(batch):
                    try:
                        self._add(self._summary, line, event)
                    except MALFORMED:
                        continue
                self._offset = end

    def _add(self, summary: Summary, line: bytes, event: Event) -> None:
        if summary.seed_left or not event.type.startswith(_UNBILLED):
            self._count(summary, line)
        if event.type in self._HANDLERS:
            self._HANDLERS[event.type](self, event)
        for passage in passages_of(event):
            self._add_passage(event, passage)

    def _count(self, summary: Summary, line: bytes) -> None:
        """Count usage as the bills do, in the current turn's meter."""
        meter = summary.meter
        try:
            summary.fold_line(line)
        except MALFORMED:
            return
        if summary.meter is not meter:  # It has dropped what a fork inherited.
            for turn in self.turns:
                turn.is_inherited, turn.usage = True, ()

    def _note_usage(self) -> None:
        if self._summary and self.turns:
            self._summary.meter.pack(0)
            self.turns[-1].usage = tuple(self._summary.meter.slices())

    def _place_of(self, event: Event) -> tuple[int, float, int]:
        return event.seq or 0, event.time / 1000, self.turns[-1].turn if self.turns else 0

    def _use_of(self, event: Event, call: Passage) -> ToolUse:
        return ToolUse(*self._place_of(event), call, self._summary.header.cwd if self._summary else None)

    def _add_passage(self, event: Event, passage: Passage) -> None:
        if passage.kind == "call":
            self._open_calls[passage.call_id] = use = self._use_of(event, passage)
            self.entries.append(use)
        elif passage.kind == "result" and passage.call_id in self._open_calls:
            use = self._open_calls.pop(passage.call_id)
            use.result_seq, use.seconds, use.result = event.seq, event.time / 1000 - use.at, passage
        elif passage.kind not in ("title", "result") and not self._repeats_a_failure(passage):
            self.entries.append(Utterance(*self._place_of(event), passage.kind, passage.text, passage.name))

    def _repeats_a_failure(self, passage: Passage) -> bool:
        last = self.entries[-1] if passage.kind == "failure" and self.entries else None
        return isinstance(last, Utterance) and (last.kind, last.text) == ("failure", passage.text)

    def _on_turn_start(self, event: Event) -> None:
        assert self._summary
        if self.turns:
            self._note_usage()
            self._summary.meter, self.turns[-1].until = Meter(), event.time / 1000
        turn = TurnHeading(event.seq or 0, event.time / 1000, int(event.read()["turn"]))
        self.turns.append(turn)
        self.entries.append(turn)

    def _on_turn_end(self, event: Event) -> None:
        self.turns[-1].ended_at, self.turns[-1].end_seq = event.time / 1000, event.seq
        ending = str(event.read()["reason"]["kind"])
        if ending not in ("completed", "error"):
            self.entries.append(Utterance(*self._place_of(event), "ending", ending))

    def _on_step_start(self, _event: Event) -> None:
        self.turns[-1].steps += 1

    def _on_header(self, event: Event) -> None:
        config = event.read()["header"]["config"]
        self._next_route = (
            f"{config['provider']}/{config['model']} {config.get('reasoningEffort', '')}".strip()
        )

    def _on_reply(self, event: Event) -> None:
        """Note a new route only once it has answered, as a header may have no request."""
        if self._next_route != self._route:
            self._route = self._next_route
            self.entries.append(Utterance(*self._place_of(event), "route", self._route))

    def _on_child(self, event: Event) -> None:
        """Join a subagent to the call that started it. One that has no call of its own gets an entry."""
        data = event.read()
        child, label = str(data["childId"]), str(data.get("label") or "")
        free = [use for use in self._open_calls.values() if use.child is None]
        named = [use for use in free if use.call.arguments.get("description") == label]
        if named or len(free) == 1:
            (named or free)[0].child = child
        else:
            use = self._use_of(event, Passage("call", label, "subagent"))
            use.result, use.child = Passage("result", ""), child
            self.entries.append(use)

    def _on_inbox(self, event: Event) -> None:
        data = event.read()
        inserted = [self._queued(event, message) for message in data["inserted"]]
        self._inboxes[data["target"]][data["start"] : data["start"] + data.get("removedCount", 0)] = inserted

    def _queued(self, event: Event, message: dict[str, Any]) -> Utterance | None:
        if message["source"]["kind"] != "user":
            return None
        return Utterance(*self._place_of(event), "queued", text_of_blocks(message["content"]))

    _HANDLERS: ClassVar[dict[str, Callable[["Transcript", Event], None]]] = {
        "turn/start": _on_turn_start,
        "turn/end": _on_turn_end,
        "step/start": _on_step_start,
        "request/header": _on_header,
        "assistant/message": _on_reply,
        "assistant/attempt": _on_reply,
        "assistant/chunk": _on_reply,
        "subagent/catalog": _on_child,
        "agent/inbox/spliced": _on_inbox,
    }
