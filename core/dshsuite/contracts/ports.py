"""The interfaces through which a feature talks to DSH and to the other features."""

from collections.abc import Coroutine, Mapping
from typing import Any, Protocol

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import CommandSpec, ToolSpec
from dshsuite.contracts.messages import AnswerT, Hook, HostCall


class Host(Protocol):
    """The DSH process."""

    id: int
    """Unique among the running hosts of a home, which a pid is not."""
    profile: str
    is_background: bool
    """Whether dshsuite started it."""

    async def call(self, call: HostCall[AnswerT], agent: Agent | None = None) -> AnswerT:
        """Have the adapter perform `call`, and return its answer. Raise `HostError` if it fails."""


class Bus(Protocol):
    """All features of this engine: what they declare, and the way to ask them."""

    @property
    def agents(self) -> Mapping[str, Agent]: ...

    @property
    def commands(self) -> Mapping[str, CommandSpec]: ...

    @property
    def tools(self) -> Mapping[str, ToolSpec]: ...

    @property
    def prompts(self) -> Mapping[str, str]: ...

    async def ask(self, hook: Hook[AnswerT], agent: Agent | None = None) -> AnswerT | None:
        """Return the answer of the hook's handlers, or None if they give none."""

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        """Run `work` in the background. A failure is journalled as a fault."""
