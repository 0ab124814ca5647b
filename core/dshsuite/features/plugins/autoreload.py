"""Reloads the user's plugins when they are saved, unless a model may have changed them."""

import asyncio
from contextlib import suppress
from pathlib import Path

from dshsuite.contracts.feature import Feature, Services
from dshsuite.errors import Refusal
from dshsuite.features.plugins.injector import Injector
from dshsuite.features.plugins.package import Package
from dshsuite.features.plugins.reach import possible_writer
from dshsuite.features.plugins.store import JOURNAL_KIND, Plugin
from dshsuite.features.plugins.watching import Stamp, saves
from dshsuite.i18n import phrase

BOOT_POLL_SECONDS = 0.5


class AutoReload(Feature):
    def __init__(self, services: Services, injector: Injector) -> None:
        super().__init__(services)
        self._injector = injector
        self._store = injector.store
        self._watches: dict[str, asyncio.Task[None]] = {}

    def watch(self, loaded: Package, seen: Stamp) -> None:
        """Reload the plugin whenever its folder comes to differ from `seen`."""

        async def supervise() -> None:
            self.stop(loaded.name)
            watch = self._watches[loaded.name] = asyncio.create_task(self._follow(loaded, seen))
            await watch

        self.bus.spawn(supervise())

    def stop(self, name: str) -> None:
        if name in self._watches:
            self._watches.pop(name).cancel()

    async def _follow(self, tried: Package, seen: Stamp) -> None:
        # While the restored code waits for a service of a booting DSH, new code would fail to start.
        for _attempt in range(int(self._injector.options.deadline / BOOT_POLL_SECONDS)):
            running = self._injector.running(tried.name)
            if running and running.state == "waiting":
                await asyncio.sleep(BOOT_POLL_SECONDS)
        async for _save in saves(Path(tried.folder), seen):
            plugin = self._store.plugin(self.host.profile, tried.name)
            if plugin is None or plugin.installed or not plugin.by_user:
                return
            if self._injector.options.reload_on_save:
                with suppress(Refusal):  # The injector has recorded the failure.
                    package = await self._injector.reread(plugin)
                    if (package.files, package.modules) != (tried.files, tried.modules):
                        tried = package
                        await self._load(plugin, package)

    async def _load(self, plugin: Plugin, package: Package) -> None:
        # A tool call is noted before it writes, so looking after the files were read misses none.
        places = (package.folder, *package.borrowed)
        session = plugin.touched_by or possible_writer(self.services.home, places, plugin.booted_at)
        if session:
            text = phrase("{name} changed, perhaps by a model. Reload it to run that code.", name=plugin.name)
            await self.services.db.commit(
                self._store.change, plugin.profile, plugin.name, error=str(text), touched_by=session
            )
            self.journal.record(session, JOURNAL_KIND, text, "warning")
        else:
            await self._injector.load(package, by_user=True)
