"""What the panel may ask of a session, and answer for it. A call to an engine blocks until its reply."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from dshsuite.contracts.control import Control
from dshsuite.contracts.declarations import CommandSpec
from dshsuite.contracts.hosts import ask_session
from dshsuite.contracts.requests import Send
from dshsuite.contracts.session import Session
from dshsuite.features.steering.asks import Ask, Choice, Option, Question
from dshsuite.features.steering.messages import AnswerAsk, ListCommands
from dshsuite.features.steering.tables import OpenAsks
from dshsuite.home.locks import hold_free_lock

__all__ = ["Ask", "Choice", "Option", "Question"]


def attending(control: Control) -> AbstractContextManager[None]:
    """Mark this panel as open, so that a DSH without a client waits for its answers.

    A read-only panel cannot answer, so it is not marked.
    """
    if control.readonly:
        return nullcontext()
    control.home.prepare()
    return hold_free_lock(control.home.panels)


def open_asks(control: Control, session: Session) -> list[Ask]:
    """Return what the session is waiting to have answered, oldest first."""
    return OpenAsks(control.db).of(session.id) if session.live and session.state == "waiting" else []


def answer(control: Control, session: Session, ask: Ask, choices: Sequence[Choice]) -> str:
    return ask_session(control, session.id, AnswerAsk(ask.id, tuple(choices)))


def send(control: Control, session: Session, text: str) -> str:
    """Send a message or a slash command, and return the engine's reply."""
    return ask_session(control, session.id, Send(text))


def slash_commands(control: Control, session: Session) -> list[CommandSpec]:
    return ask_session(control, session.id, ListCommands())
