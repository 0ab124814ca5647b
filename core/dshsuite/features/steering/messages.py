"""What steering exchanges with the adapter and with panels."""

from typing import Any, Literal

from dshsuite.contracts.declarations import CommandSpec
from dshsuite.contracts.messages import Hook, HostCall, Record, Request
from dshsuite.features.steering.asks import Choice, Question

ApprovalOutcome = Literal["allowed-once", "rejected"]


class AskAnswers(Record, frozen=True):
    answers: tuple[Choice, ...]


class ApprovalAsked(Hook[ApprovalOutcome], frozen=True):
    """DSH asks for permission to run a tool. Cancelled if its own client answers first."""

    waits = True
    id: str
    tool: str
    reason: str | None = None
    arguments: Any = None


class QuestionsAsked(Hook[AskAnswers], frozen=True):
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
    """Answer one ask. It is named by its id, so that a late answer cannot reach the next one."""

    ask: str
    choices: tuple[Choice, ...]


class ListCommands(Request[list[CommandSpec]], frozen=True):
    """List our slash commands."""
