"""Staged tools: a model tries out one function without changing its tool list."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from pydantic import Field

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.calls import HostError
from dshsuite.contracts.declarations import on
from dshsuite.contracts.hooks import AgentStarted, SettingsChanged
from dshsuite.contracts.messages import Hook
from dshsuite.errors import Refusal
from dshsuite.features.plugins.messages import CompileStaged, OfferStaged, RunStaged, StagedTool
from dshsuite.features.plugins.review import show_tool
from dshsuite.features.plugins.settings import PluginSettings
from dshsuite.features.plugins.switch import DevTools, dev_tool
from dshsuite.i18n import phrase
from dshsuite.text import one_line


class StagedName(Arguments):
    name: str


class NewTool(Arguments):
    name: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    description: str
    execute: str = Field(description="Source of a JS function (args, ctx)")
    schema_: dict[str, Any] = Field(default={}, alias="parameters", description="JSON Schema of args")


class StagedCall(StagedName):
    args: dict[str, Any] = Field(default={})


class StagingTools(DevTools):
    @on(AgentStarted, SettingsChanged)
    async def restore(self, agent: Agent, _hook: Hook[None]) -> None:
        """Offer or withdraw the promoted tools as `/dev` is set. They run without the engine's check."""
        if not agent.is_child and any(each.promoted for each in self.store.staged(agent.id).values()):
            self.bus.spawn(self._offer_ignoring_errors(agent))

    @dev_tool("dev_stage_add", "Stage a one-function tool. Waits for the user's approval.", NewTool)
    async def add(self, agent: Agent, arguments: NewTool) -> str:
        if arguments.name in self.store.staged(agent.id):
            raise Refusal(f"{arguments.name} is staged already. Demote it first.")
        parameters = {"type": "object", "properties": {}} | arguments.schema_
        if parameters["type"] != "object" or not isinstance(parameters["properties"], dict):
            raise Refusal("parameters must be the JSON Schema of an object.")
        staged = StagedTool(arguments.name, arguments.description, parameters, arguments.execute)
        shown = show_tool(staged)
        await self.host.call(CompileStaged(staged.source))
        await self.approvals.require(agent, phrase("stage the tool {name}", name=staged.name), shown)
        await self.services.db.commit(self.store.stage, agent.id, staged)
        return f"{staged.name} is staged. Try it with dev_stage_call."

    @dev_tool("dev_stage_call", "Run a staged tool.", StagedCall)
    async def call(self, agent: Agent, arguments: StagedCall) -> str:
        staged = self._find(agent, arguments.name)
        return await self.host.call(RunStaged(staged, arguments.args, self.injector.options.deadline))

    @dev_tool("dev_stage_list", "List the staged tools.", Arguments)
    async def list_staged(self, agent: Agent, _arguments: Arguments) -> str:
        lines = (
            f"{each.name} ({'promoted' if each.promoted else 'staged'}): {one_line(each.description, 60)}"
            for each in self.store.staged(agent.id).values()
        )
        return "\n".join(lines) or "Nothing is staged."

    @dev_tool("dev_stage_promote", "Make a staged tool a real one. Costs a cache miss.", StagedName)
    async def promote(self, agent: Agent, arguments: StagedName) -> str:
        staged = self._find(agent, arguments.name)
        await self.services.db.commit(self.store.stage, agent.id, replace(staged, promoted=True))
        try:
            await self._offer(agent)
        except HostError:
            await self.services.db.commit(self.store.stage, agent.id, staged)
            raise
        return f"{staged.name} is a tool of this session."

    @dev_tool("dev_stage_demote", "Delete a staged or promoted tool.", StagedName)
    async def demote(self, agent: Agent, arguments: StagedName) -> str:
        await self.services.db.commit(self.store.unstage, agent.id, self._find(agent, arguments.name).name)
        await self._offer(agent)
        return f"{arguments.name} is deleted."

    def _find(self, agent: Agent, name: str) -> StagedTool:
        staged = self.store.staged(agent.id)
        if name not in staged:
            raise Refusal(f"No staged tool is called {name}.")
        return staged[name]

    async def _offer(self, agent: Agent) -> None:
        is_on = self.settings(PluginSettings, agent).dev_tools
        promoted = [each for each in self.store.staged(agent.id).values() if each.promoted and is_on]
        await self.host.call(OfferStaged(promoted, self.injector.options.deadline), agent)

    async def _offer_ignoring_errors(self, agent: Agent) -> None:
        with suppress(HostError):  # Another plugin has taken a name since, or the session has closed.
            await self._offer(agent)
