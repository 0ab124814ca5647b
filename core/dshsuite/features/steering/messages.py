"""What steering exchanges with the adapter and with panels."""

from typing import Any, Literal

from dshsuite.contracts.declarations import CommandSpec
from dshsuite.contracts.messages import Hook, HostCall, Record, Request
from dshsuite.features.steering.asks import Choice, Question

Outcome = Literal["allowed-once", "rejected"]


class Choices(Record, frozen=True):
    answers: tuple[Choice, ...]


class ApprovalAsked(Hook[Outcome], frozen=True):
    """DSH wants leave to run a tool. Cancelled if its own client answers first."""

    waits = True
    id: str
    tool: str
    reason: str | None = None
    arguments: Any = None


class QuestionsAsked(Hook[Choices], frozen=True):
    """DSH has questions, or a plan to review. Cancelled if its own client answers first."""

    waits = True
    id: str
    questions: tuple[Question, ...]


class PanelsClosed(Hook[None], frozen=True):
    """DSH has no client of its own to ask. Returns once no panel could answer either."""

    waits = True


class CancelTurn(HostCall[bool], frozen=True):
    """End the agent's turn and its children, and keep its queued messages. False if nothing was running."""

    children: list[str]


class AnswerAsk(Request[str], frozen=True):
    """Names its ask, so that a late answer never lands on the next one."""

    ask: str
    choices: tuple[Choice, ...]


class ListCommands(Request[list[CommandSpec]], frozen=True):
    """Our slash commands."""
