"""Steering sessions from a panel. Each call that reaches an engine blocks until it has answered."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from dshsuite.contracts.control import Control
from dshsuite.contracts.declarations import CommandSpec
from dshsuite.contracts.hosts import ask_session
from dshsuite.contracts.requests import Send
from dshsuite.contracts.session import Session
from dshsuite.features.steering.asks import Ask, Choice
from dshsuite.features.steering.messages import AnswerAsk, ListCommands
from dshsuite.features.steering.tables import OpenAsks
from dshsuite.home.locks import holding_one


def attending(control: Control) -> AbstractContextManager[None]:
    """Have a DSH with no client of its own wait for our answers. A read-only panel does not count."""
    if control.readonly:
        return nullcontext()
    control.home.prepare()
    return holding_one(control.home.panels)


def open_asks(control: Control, session: Session) -> list[Ask]:
    return OpenAsks(control.db).of(session.id) if session.live and session.state == "waiting" else []


def answer(control: Control, session: Session, ask: Ask, choices: Sequence[Choice]) -> str:
    return ask_session(control, session.id, AnswerAsk(ask.id, tuple(choices)))


def send(control: Control, session: Session, text: str) -> str:
    return ask_session(control, session.id, Send(text))


def slash_commands(control: Control, session: Session) -> list[CommandSpec]:
    return ask_session(control, session.id, ListCommands())
