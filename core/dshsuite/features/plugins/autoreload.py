"""Reloads the user's plugins when they are saved, unless a model may have done the saving."""

import asyncio
from contextlib import suppress
from pathlib import Path

from dshsuite.contracts.feature import Feature, Services
from dshsuite.errors import Refusal
from dshsuite.features.plugins.injector import Injector
from dshsuite.features.plugins.package import Package
from dshsuite.features.plugins.reach import writer_to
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
        """`seen` is the state of the folder that needs no reload."""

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
                    if (package.files, package.modules) != (tried.files, tried.modules):
                        tried = package
                        await self._load(plugin, package)

    async def _load(self, plugin: Plugin, package: Package) -> None:
        # Looked up after the files were read: a tool call is noted before it writes.
        places = (package.folder, *package.borrowed)
        if session := plugin.touched_by or writer_to(self.services.home, places, plugin.booted_at):
            text = phrase("{name} changed, perhaps by a model. Reload it to run that code.", name=plugin.name)
            await self.services.db.commit(
                self._store.change, plugin.profile, plugin.name, error=str(text), touched_by=session
            )
            self.journal.record(session, JOURNAL_KIND, text, "warning")
        else:
            await self._injector.load(package, by_user=True)
