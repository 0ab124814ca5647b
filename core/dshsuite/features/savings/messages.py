"""What the adapter's savings bridge tells and asks."""

from typing import Any

from dshsuite.contracts.messages import Hook, Record


class ShapeResult(Hook[str], frozen=True):
    """A tool has returned text. An answer takes its place."""

    waits = True  # It only computes, which no timer could interrupt, and a step would wait for the timer too.
    key: int
    tool: str
    arguments: Any
    text: str
    is_error: bool = False
    is_final: bool = False
    """The adapter does not wait for an answer."""


class ResultsLost(Hook[None], frozen=True):
    """These results are not in the agent's context as we last saw them."""

    keys: tuple[int, ...]
    compacted: bool = False


class Todo(Record, frozen=True):
    content: str = ""
    status: str = ""


class TodosWritten(Hook[None], frozen=True):
    """The model has replaced its to-do list."""

    todos: tuple[Todo, ...] = ()
