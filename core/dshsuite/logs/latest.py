"""What a log says of its latest turn: the prompt, the to-do list, the running calls and the last reply."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct, convert
from msgspec.structs import replace

from dshsuite.logs.events import MALFORMED, Event, parse_event
from dshsuite.logs.follow import Log
from dshsuite.logs.frames import read_lines
from dshsuite.logs.passages import Passage, passages_of, text_of_blocks

MAX_DONE = 12
_TURN_START = b'"turn/start"'
_TYPE_BYTES = 32
"""An event's type is within this many bytes of the start of its line."""


class Todo(Struct, frozen=True):
    content: str
    status: str


class RunningCall(Struct, frozen=True):
    name: str
    arguments: str
    since: float
    output: str = ""
    """The end of what a command has printed. A log does not have it."""

    def subject_within(self, folder: str | None) -> str:
        return Passage("call", self.arguments, self.name).subject_within(folder)


class LatestTurn(Struct, frozen=True):
    started_at: float = 0
    prompt: str = ""
    """The user's last message, even if the model has not been given it yet."""
    reply: str = ""
    """What the model last said in this turn."""
    todos: tuple[Todo, ...] = ()
    calls: dict[str, RunningCall] = {}
    done: tuple[tuple[RunningCall, bool], ...] = ()
    """The last calls that have ended, and whether each went well."""
    cwd: str | None = None
    file: tuple[str, int] | None = None
    offset: int = 0

    def is_current(self, log: Log) -> bool:
        return (self.file, self.offset) == ((log.path, log.inode), log.offset)


def read_latest_turn(log: Log, known: LatestTurn | None = None) -> LatestTurn:
    """Read as far as the index has, going on from `known` if that was read from the same file."""
    file = log.path, log.inode
    turn = known if known and known.file == file and known.offset <= log.offset else LatestTurn()
    with suppress(OSError, *MALFORMED), Path(log.path).open("rb") as source:
        for lines in read_lines(source, turn.offset, log.offset, compressed=log.name.endswith(".zstd")):
            starts = (at for at, line in enumerate(lines) if _TURN_START in line[:_TYPE_BYTES])
            for line in lines[max(starts, default=0) :]:
                with suppress(*MALFORMED):
                    turn = _after(turn, parse_event(line))
    return replace(turn, cwd=log.summary.header.cwd, file=file, offset=log.offset)


def _after(turn: LatestTurn, event: Event) -> LatestTurn:
    match event.type:
        case "turn/start":
            return LatestTurn(started_at=event.time / 1000)
        case "turn/end":
            return replace(turn, calls={})
        case "todo/write":
            return replace(turn, todos=convert(event.read()["todos"], tuple[Todo, ...]))
        case "agent/inbox/spliced":
            queued = [each for each in event.read()["inserted"] if each["source"]["kind"] == "user"]
            return replace(turn, prompt=text_of_blocks(queued[-1]["content"])) if queued else turn
    for passage in passages_of(event):
        match passage.kind:
            case "user":
                turn = replace(turn, prompt=passage.body)
            case "assistant":
                turn = replace(turn, reply=passage.body)
            case "call":
                call = RunningCall(passage.name, passage.body, event.time / 1000)
                turn = replace(turn, calls=turn.calls | {passage.call_id: call})
            case "result" if passage.call_id in turn.calls:
                running = dict(turn.calls)
                call = running.pop(passage.call_id)
                ended = call, passage.failure_of(call.name) is None
                turn = replace(turn, calls=running, done=(*turn.done, ended)[-MAX_DONE:])
    return turn
