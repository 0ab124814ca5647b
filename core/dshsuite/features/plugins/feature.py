"""Handles the user's requests about plugins, and restores the plugins when an engine starts."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from dshsuite.contracts.calls import HostError
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import EngineStarted, Tidy
from dshsuite.features.plugins.approvals import Approvals
from dshsuite.features.plugins.autoreload import AutoReload
from dshsuite.features.plugins.copies import HostCopies
from dshsuite.features.plugins.dependencies import delete_unused_copies
from dshsuite.features.plugins.dev_tools import PluginTools
from dshsuite.features.plugins.injector import Injector
from dshsuite.features.plugins.messages import (
    InjectPlugin,
    InstallPlugin,
    ListPlugins,
    ReloadPlugin,
    RemovePlugin,
    SelfTestStep,
    TestInjector,
)
from dshsuite.features.plugins.package import Package
from dshsuite.features.plugins.reach import boot_time, forget_write_access
from dshsuite.features.plugins.self_test import self_test
from dshsuite.features.plugins.staging import StagingTools
from dshsuite.features.plugins.switch import DevSwitch
from dshsuite.features.plugins.watching import Stamp, stamp
from dshsuite.home.hosts import read_notes
from dshsuite.i18n import _

BOOT_WAIT_SECONDS = 1.5
"""Seconds for which DSH's boot waits, so that restored tools are in its first request."""
KEEP_SECONDS = 3_600
"""Younger files are not tidied away, because another engine may be loading them."""


class Plugins(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._injector = Injector(services)
        self._auto_reload = AutoReload(services, self._injector)
        self._store = self._injector.store

    def parts(self) -> list[Feature]:
        approvals = Approvals(self.services)
        tools = [kind(self.services, self._injector, approvals) for kind in (PluginTools, StagingTools)]
        switch = DevSwitch(self.services, approvals, tools)
        return [self._injector, approvals, switch, *tools]

    @on(EngineStarted)
    async def start(self, _hook: EngineStarted) -> None:
        if self._store.plugins(self.host.profile) or HostCopies.of_all_hosts(self.services.home):
            done = asyncio.Event()
            self.bus.spawn(self._resume(done))
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), BOOT_WAIT_SECONDS)

    @on(Tidy)
    async def tidy(self, _hook: Tidy) -> None:
        home, plugins, cutoff = self.services.home, self._store.plugins(), time.time() - KEEP_SECONDS

        def remove_unused() -> None:
            delete_unused_copies(home, {plugin.modules for plugin in plugins}, cutoff)
            watched = (plugin.booted_at for plugin in plugins if not plugin.installed)
            forget_write_access(home, min(cutoff, boot_time(), *watched))

        self.bus.spawn(asyncio.to_thread(remove_unused))

    @on(InjectPlugin)
    async def inject(self, request: InjectPlugin) -> str:
        seen = await asyncio.to_thread(stamp, Path(request.folder))
        return await self._load(await self._injector.read(Path(request.folder)), seen)

    @on(ReloadPlugin)
    async def reload(self, request: ReloadPlugin) -> str:
        plugin = self._injector.find(request.name)
        seen = await asyncio.to_thread(stamp, Path(plugin.folder))
        return await self._load(await self._injector.reread(plugin), seen)

    @on(InstallPlugin)
    async def install(self, request: InstallPlugin) -> str:
        return await self._injector.install(await self._injector.read(Path(request.folder)), by_user=True)

    @on(RemovePlugin)
    async def remove(self, request: RemovePlugin) -> str:
        self._auto_reload.stop(request.name)
        return await self._injector.remove(request.name)

    @on(TestInjector)
    async def test(self, _request: TestInjector) -> list[SelfTestStep]:
        return await self_test(self._injector)

    async def _load(self, package: Package, seen: Stamp) -> str:
        reply = await self._injector.load(package, by_user=True)
        self._auto_reload.watch(package, seen)
        return reply

    async def _resume(self, done: asyncio.Event) -> None:
        """Make DSH run the recorded plugins. If only the engine has restarted, it still does."""
        try:
            with suppress(HostError):  # The adapter's note says why this DSH cannot load plugins.
                running = {each.name for each in await self.host.call(ListPlugins())}
                await self._clean_up_ended_hosts(alive_here=bool(running))
                await self._restore(running)
        finally:
            done.set()

    async def _restore(self, running: set[str]) -> None:
        plugins = self._store.plugins(self.host.profile)
        for name in running - {plugin.name for plugin in plugins}:
            await self._injector.remove(name)
        for plugin in plugins:
            wanted = not plugin.installed and (self._injector.options.restore or plugin.name in running)
            package = self._store.code(plugin.profile, plugin.name) if wanted else None
            if package:
                if not plugin.quarantined and plugin.name not in running:
                    await self._injector.restore(plugin, package)
                # A quarantined plugin waits for a new save: its folder may hold the code that ended DSH.
                self._auto_reload.watch(package, stamp(Path(plugin.folder)) if plugin.quarantined else {})
        await self._injector.refresh()

    async def _clean_up_ended_hosts(self, *, alive_here: bool) -> None:
        """Delete the copies of each DSH that has ended, and quarantine the plugin that ended it.

        Unless `alive_here`, copies under our own id are those of an earlier DSH with the same process id.
        """
        left = HostCopies.of_all_hosts(self.services.home)
        alive = {note.id for note in read_notes(self.services.home) if note.is_running}
        for copies in left:
            if copies.host not in alive or (copies.host == self.host.id and not alive_here):
                note = copies.crash_note()
                if note:
                    reason = _("DSH ended while its code ran")
                    await self._injector.quarantine(note.profile, note.name, reason)
                await asyncio.to_thread(copies.keep_only, ())
                self._store.forget_host(copies.host)
