"""Reloads the user's plugins when they are saved, unless a model may have done the saving."""

import asyncio
from contextlib import suppress
from pathlib import Path

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStopped, ToolCall, TurnEnded
from dshsuite.contracts.messages import Hook
from dshsuite.errors import Refusal
from dshsuite.features.plugins.injector import Injector
from dshsuite.features.plugins.package import Package
from dshsuite.features.plugins.store import JOURNAL_KIND, Plugin
from dshsuite.features.plugins.watching import Stamp, saves, within_reach
from dshsuite.i18n import phrase

READING_TOOLS = frozenset({"read", "read_image", "grep", "glob", "todo_write", "ask_user_question"})
BOOT_POLL_SECONDS = 0.5


class AutoReload(Feature):
    def __init__(self, services: Services, injector: Injector) -> None:
        super().__init__(services)
        self._injector = injector
        self._store = injector.store
        self._watches: dict[str, asyncio.Task[None]] = {}
        self._at_work: dict[str, Agent] = {}
        """Agents that have used a tool that can write in their current turn. A command may still run."""

    @on(ToolCall)
    async def note_possible_edit(self, agent: Agent, call: ToolCall) -> None:
        """Reloading a model's edit unasked would run its code outside the sandbox."""
        if call.name in READING_TOOLS or call.name.startswith("dev_"):
            return
        self._at_work[agent.id] = agent
        if (plugins := self._untouched()) and not self._is_injected_tool(call.name):
            self._mark_reachable(plugins, agent, str(call.arguments))

    @on(TurnEnded, AgentStopped)
    async def note_rest(self, agent: Agent, _hook: Hook[None]) -> None:
        self._at_work.pop(agent.id, None)

    def vouch_for(self, name: str) -> None:
        """The user accepts what the plugin's folder holds now, but not what a running turn may yet write."""
        self._store.change(self.host.profile, name, touched_by=None)
        self._mark_running_turns()

    def watch(self, loaded: Package, seen: Stamp) -> None:
        """`seen` is the state of the folder that needs no reload."""
        self._mark_running_turns()  # Until its first load, a plugin had no record to mark.

        async def supervise() -> None:
            self.stop(loaded.name)
            watch = self._watches[loaded.name] = asyncio.create_task(self._follow(loaded, seen))
            await watch

        self.bus.spawn(supervise())

    def stop(self, name: str) -> None:
        if watch := self._watches.pop(name, None):
            watch.cancel()

    async def _follow(self, tried: Package, seen: Stamp) -> None:
        # While DSH boots, new code would fail for want of the service that the restored code waits for.
        for _attempt in range(int(self._injector.options.deadline / BOOT_POLL_SECONDS)):
            if (running := self._injector.running(tried.name)) and running.state == "waiting":
                await asyncio.sleep(BOOT_POLL_SECONDS)
        async for _save in saves(Path(tried.folder), seen):
            plugin = self._store.plugin(self.host.profile, tried.name)
            if plugin is None or plugin.installed or not plugin.by_user:
                return
            if self._injector.options.reload_on_save:
                with suppress(Refusal):  # It is counted and journalled, and nobody waits for it.
                    package = await self._injector.reread(plugin)
                    if package.files != tried.files:
                        tried = package
                        await self._load(package)

    async def _load(self, package: Package) -> None:
        # Looked up after the files were read: a tool call is noted before it writes.
        plugin = self._store.plugin(self.host.profile, package.name)
        if plugin and plugin.touched_by:
            text = phrase("{name} changed, perhaps by a model. Reload it to run that code.", name=plugin.name)
            self._store.change(plugin.profile, plugin.name, error=str(text))
            self.journal.record(plugin.touched_by, JOURNAL_KIND, text, "warning")
        elif plugin:
            await self._injector.load(package, by_user=True)

    def _untouched(self) -> list[Plugin]:
        return [plugin for plugin in self._store.plugins() if not plugin.touched_by and not plugin.installed]

    def _mark_running_turns(self) -> None:
        for agent in self._at_work.values():
            self._mark_reachable(self._untouched(), agent)

    def _mark_reachable(self, plugins: list[Plugin], agent: Agent, arguments: str = "") -> None:
        for plugin in plugins:
            code = (plugin.folder, *plugin.borrowed)
            if within_reach(code, (agent.cwd, agent.project)) or any(place in arguments for place in code):
                self._store.change(plugin.profile, plugin.name, touched_by=agent.root)

    def _is_injected_tool(self, name: str) -> bool:
        return any(name in each.tools for each in self._store.running(self.host.pid))
