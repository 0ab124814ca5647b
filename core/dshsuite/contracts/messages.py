"""The kinds of message. On the wire each is known by its class name, with camelCase fields."""

from functools import cache
from typing import Any, ClassVar, Generic, TypeVar, get_args

from msgspec import Struct

AnswerT = TypeVar("AnswerT")

PROTOCOL = 3
"""Increase it when an adapter that is already running could not work with the new engine."""


class Record(Struct, frozen=True, rename="camel"):
    """Plain data that crosses the wire."""


class Hook(Record, Generic[AnswerT], frozen=True):
    """Something that features are told or asked: by DSH, by a panel, or by each other.

    Handlers run in the order of the feature list, until one gives an answer other than None.
    """

    cumulative: ClassVar[bool] = False
    """Ask every handler, and add up their answers with `+`."""
    waits: ClassVar[bool] = False
    """Handlers may wait for a person or a model, so the usual deadline does not apply."""
    refusable: ClassVar[bool] = False
    """A handler's `Refusal` goes to the asker. Otherwise it is that handler's fault, and the others go on."""


class Request(Hook[AnswerT], frozen=True):
    """A one-off action that a panel or the CLI posts for an engine. A `Refusal` goes back to them."""

    refusable = True
    resumes: ClassVar[bool] = False
    """A closed session is opened for it, if need be in a background DSH."""


class HostCall(Record, Generic[AnswerT], frozen=True):
    """Something that the adapter does in DSH for a feature."""


@cache
def answer_type(message: type) -> Any:
    """Return the `T` of `class Message(HostCall[T])`."""
    return get_args(message.__orig_bases__[0])[0]  # type: ignore[attr-defined]
