"""The decorators by which a feature declares its hook handlers, slash commands and model tools."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from msgspec import field

from dshsuite.contracts.messages import Hook, Record

MethodT = TypeVar("MethodT", bound=Callable[..., Awaitable[Any]])


class CommandSpec(Record, frozen=True):
    """A slash command, as the adapter registers it."""

    name: str
    description: str
    hint: str


class ToolSpec(Record, frozen=True):
    """A model tool, as the adapter registers it."""

    name: str
    description: str
    parameters: dict[str, Any]
    on_demand: bool
    concurrent: bool


class ToolReply(Record, frozen=True):
    text: str
    """What the model reads."""
    fields: dict[str, Any] = field(default_factory=dict)
    """What a program that calls the tool gets, beside `text`."""


@dataclass(frozen=True)
class ToolDeclaration:
    """The arguments of `tool`."""

    name: str
    description: str
    arguments: type[Any]
    on_demand: bool
    concurrent: bool


Declaration = type[Hook[Any]] | CommandSpec | ToolDeclaration


def declarations_of(member: object) -> tuple[Declaration, ...]:
    """Return what the decorators below have declared on a method."""
    return getattr(member, "_declarations", ())


def _declare(*declarations: Declaration) -> Callable[[MethodT], MethodT]:
    def mark(method: MethodT) -> MethodT:
        method._declarations = (*declarations_of(method), *declarations)  # type: ignore[attr-defined]
        return method

    return mark


def on(*hooks: type[Hook[Any]]) -> Callable[[MethodT], MethodT]:
    """Handle hooks, as `(self, agent, hook)`; or as `(self, hook)` where they concern no agent."""
    return _declare(*hooks)


def command(name: str, description: str, hint: str = "") -> Callable[[MethodT], MethodT]:
    """Offer a slash command, as `(self, agent, text) -> str`. A `Refusal` is its error text."""
    return _declare(CommandSpec(name, description, hint))


def tool(
    name: str, description: str, arguments: type[Any], *, on_demand: bool = False, concurrent: bool = False
) -> Callable[[MethodT], MethodT]:
    """Offer a model tool, as `(self, agent, arguments) -> str | ToolReply`. A `Refusal` is a tool error.

    Args:
        name: What the model calls it.
        description: Must never change, as it is part of the cached prefix.
        arguments: A subclass of `Arguments`.
        on_demand: It exists only for agents whose `StepPlan` names it.
        concurrent: It may run beside the agent's other calls.
    """
    return _declare(ToolDeclaration(name, description, arguments, on_demand, concurrent))
