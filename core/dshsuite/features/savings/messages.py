"""What the adapter's savings bridge tells and asks."""

from typing import Any

from dshsuite.contracts.messages import Hook, HostCall, Record
from dshsuite.contracts.models import Route, Usage


class ShapeResult(Hook[str], frozen=True):
    """A tool has returned text. An answer takes its place."""

    waits = True  # No deadline: the work is computation, which a timer cannot interrupt.
    key: int
    tool: str
    arguments: Any
    text: str
    is_error: bool = False
    is_final: bool = False
    """The adapter does not wait for an answer."""
    inline_chars: int | None = None
    """DSH goes on to cut the middle out of a longer text."""


class ReadLine(Record, frozen=True):
    text: str = ""


class ReadLines(Record, frozen=True):
    """What DSH logs beside the text of a `read`."""

    path: str = ""
    offset: int = 1
    lines: tuple[ReadLine, ...] = ()
    total_lines: int = 0


class Restoration(Record, frozen=True):
    text: str | None
    """None if the result may stay as it is."""


class RestoreResult(Hook[Restoration], frozen=True):
    """DSH has compacted or pruned something above this result, which is still in the context."""

    text: str
    read: ReadLines | None = None


class ResultsLost(Hook[None], frozen=True):
    """These results are not in the agent's context as we last saw them."""

    keys: tuple[int, ...]
    compacted: bool = False


class WrittenTodo(Record, frozen=True):
    content: str = ""
    status: str = ""


class TodosWritten(Hook[None], frozen=True):
    """The model has replaced its to-do list."""

    todos: tuple[WrittenTodo, ...] = ()


class ToolsSent(Hook[None], frozen=True):
    """The agent's requests offer these tools from now on."""

    names: tuple[str, ...]


class SystemSent(Hook[None], frozen=True):
    """DSH has logged a system prompt."""

    text: str
    is_appended: bool
    """It follows the history, and does not replace the earlier prompt."""
    persona: str | None = None


class HistoryRewritten(Hook[None], frozen=True):
    """Earlier messages were replaced, as by a compaction."""


class LoggedRequest(Record, frozen=True):
    at: float
    route: Route
    usage: Usage
    tools: tuple[str, ...]
    was_rerouted: bool
    """Some request of the session has left its own route."""


class ReadLastRequest(HostCall[LoggedRequest | None], frozen=True):
    """The latest answered request in the agent's log; None if the history was rewritten after it."""
