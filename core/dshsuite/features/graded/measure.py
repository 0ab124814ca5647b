"""Counts the tool calls in a session log. The result holds only numbers and tool names."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zstandard import FRAME_HEADER

from dshsuite.features.graded.effort import is_falling
from dshsuite.features.graded.run import TOOLS
from dshsuite.logs.events import Event, parse_arguments, parse_events
from dshsuite.logs.frames import DamagedLog, read_batches

SEGMENTS = ("early", "mid", "late")
_NESTED = ("tool/ptc-dispatch", "tool/code-dispatch")


@dataclass
class LoggedCall:
    position: int
    """Its index among the log's events."""
    name: str
    arguments: Any
    nested: bool = False
    refused: bool = False


@dataclass
class LogCounts:
    events: int = 0
    bad_lines: int = 0
    damaged: bool = False
    """Reading stopped before the end of the file."""
    calls: list[LoggedCall] = field(default_factory=list)
    _awaiting_result: dict[str, LoggedCall] = field(default_factory=dict)

    def read(self, batch: bytes) -> None:
        for line in batch.removeprefix(BOM_UTF8).split(b"\n"):
            try:
                for event in parse_events(line):
                    self._count_event(event)
                    self.events += 1
            except (DamagedLog, ValueError, KeyError, TypeError, AttributeError):
                self.bad_lines += 1

    def _count_event(self, event: Event) -> None:
        if event.type == "tool/call" or event.type in _NESTED:
            data = event.read()
            call = LoggedCall(self.events, str(data["name"]), data.get("arguments"), event.type in _NESTED)
            call.refused = bool(data.get("isError"))
            self.calls.append(call)
            if call.name == "mark_task" and not call.nested:
                self._awaiting_result[data.get("callId")] = call
        elif event.type == "tool/result" and self._awaiting_result:
            data = event.read()
            message = data.get("message", {})
            answered = self._awaiting_result.pop(message.get("source", data).get("callId"), None)
            if answered:
                parts = (data, message, *message.get("content", ()))  # DSH versions differ in where it is.
                answered.refused = any(part.get("isError") for part in parts)


def measure_log(log: Path) -> dict[str, Any]:
    """Count the tool calls in a session log, in the shape of `dshsuite measure --json`."""
    tally = LogCounts()
    try:
        for batch in _batches(log):
            tally.read(batch)
    except DamagedLog:
        tally.damaged = True
    return _figures(tally)


def _batches(log: Path) -> Iterator[bytes]:
    with log.open("rb") as file:
        if file.peek(len(FRAME_HEADER)).startswith(FRAME_HEADER):
            yield from (batch for batch, _end in read_batches(file, 0, compressed=True))
        else:
            yield from file  # Unlike `read_batches`, this takes a last line that has no line break.


def _figures(tally: LogCounts) -> dict[str, Any]:
    marks = [call for call in tally.calls if call.name == "mark_task"]
    accepted = [parse_arguments(call.arguments) for call in marks if not call.refused]
    levels = [str(arguments.get("level")) for arguments in accepted]
    names = Counter(call.name for call in tally.calls if call.name != "mark_task")
    items = list(_per_item(tally.calls))
    bounds = [tally.events * part // len(SEGMENTS) for part in range(len(SEGMENTS) + 1)]
    return {
        "events": tally.events,
        "badLines": tally.bad_lines,
        "damaged": tally.damaged,
        "tools": names.total(),
        "nested": sum(call.nested for call in tally.calls),
        "toolBreakdown": dict(names.most_common()),
        "marks": len(accepted),
        "markL2": levels.count("L2"),
        "markL1": levels.count("L1"),
        "refusedMarks": len(marks) - len(accepted),
        "badArguments": sum(not parse_arguments(call.arguments) for call in marks),
        "readImages": names["read_image"],
        "redteam": names["redteam_verdict"],
        "segments": [
            {"name": name} | _effort([call for call in tally.calls if start <= call.position < end])
            for name, start, end in zip(SEGMENTS, bounds, bounds[1:], strict=False)
        ],
        "items": items,
        "fallingEffort": is_falling([item["tools"] for item in items]),
    }


def _per_item(calls: list[LoggedCall]) -> Iterator[dict[str, int]]:
    """Yield the counts of the calls that led up to each accepted check-in of an item."""
    work: list[LoggedCall] = []
    for call in calls:
        if call.name not in TOOLS:
            work.append(call)
        elif call.name == "lock_stage":
            work = []
        elif call.name == "mark_task" and not call.refused:
            arguments = parse_arguments(call.arguments)
            if arguments.get("status") == "completed":
                if arguments.get("level") == "L2":
                    yield _effort(work)
                work = []


def _effort(calls: list[LoggedCall]) -> dict[str, Any]:
    return {"tools": len(calls), "readImages": sum(call.name == "read_image" for call in calls)}
