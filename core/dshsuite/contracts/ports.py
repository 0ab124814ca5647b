"""The two ways in which a feature reaches beyond itself."""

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

    async def call(self, call: HostCall[AnswerT], agent: Agent | None = None) -> AnswerT: ...


class Bus(Protocol):
    """The features of this engine, taken together."""

    @property
    def agents(self) -> Mapping[str, Agent]: ...

    @property
    def commands(self) -> Mapping[str, CommandSpec]: ...

    @property
    def tools(self) -> Mapping[str, ToolSpec]: ...

    @property
    def prompts(self) -> Mapping[str, str]: ...

    async def ask(self, hook: Hook[AnswerT], agent: Agent | None = None) -> AnswerT | None: ...

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        """Run `work` in the background. A failure is journalled as a fault."""
