"""Loads, installs and removes the plugins of this DSH, for the panel, the CLI, the watcher and the model."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path

from dshsuite.contracts.calls import HostError
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.errors import Refusal
from dshsuite.features.plugins import installed
from dshsuite.features.plugins.copies import HostCopies
from dshsuite.features.plugins.dependencies import with_dependencies
from dshsuite.features.plugins.messages import (
    AwaitPatchRow,
    FollowsPatchFiles,
    ListPlugins,
    PluginsChanged,
    Running,
    StartPlugin,
    StopPlugin,
)
from dshsuite.features.plugins.package import Package, read_package
from dshsuite.features.plugins.settings import PluginSettings
from dshsuite.features.plugins.store import JOURNAL_KIND, Plugin, PluginStore, pick_name
from dshsuite.home.patch import PatchFile
from dshsuite.i18n import Phrase, _, phrase, speaking
from dshsuite.store.journal import Level
from dshsuite.text import one_line

ERROR_CHARACTERS = 800


class Injector(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.store = PluginStore(services.db)
        self.lock = asyncio.Lock()

    @property
    def options(self) -> PluginSettings:
        return self.services.config.section(PluginSettings)

    @property
    def copies(self) -> HostCopies:
        return HostCopies(self.services.home, self.host.id)

    def find(self, wanted: str) -> Plugin:
        plugins = {plugin.name: plugin for plugin in self.store.plugins(self.host.profile)}
        return plugins[pick_name(wanted, plugins)]

    def running(self, name: str) -> Running | None:
        return next((each for each in self.store.running(self.host.id) if each.name == name), None)

    async def read(self, folder: Path, name: str | None = None) -> Package:
        """Read a user's plugin with its dependencies. A model's gets none, as nobody could review them."""
        try:
            return await asyncio.to_thread(
                lambda: with_dependencies(self.services.home, read_package(folder))
            )
        except (Refusal, OSError) as error:
            raise self._failure(name or folder.name, error, counts=name is not None) from None

    async def reread(self, plugin: Plugin) -> Package:
        package = await self.read(Path(plugin.folder), plugin.name)
        if package.name != plugin.name:
            text = phrase("it is now called {name}. Remove it and inject it again.", name=package.name)
            raise self._failure(plugin.name, Refusal(text))
        return package

    def check_loadable(self, package: Package) -> None:
        known = self.store.plugin(self.host.profile, package.name)
        if known and known.installed:
            raise Refusal(_("{name} is installed. Remove it before you load other code.", name=known.name))
        if known and known.folder != package.folder:
            raise Refusal(
                _("{name} comes from {path}. Remove that first.", name=known.name, path=known.folder)
            )

    async def load(self, package: Package, *, by_user: bool) -> str:
        """Start the package in place of any earlier code of its name, which keeps running if this fails."""
        return await self._run_exclusively(self._load(package, by_user=by_user))

    async def install(self, package: Package, *, by_user: bool) -> str:
        """Load the plugin, and if it starts, add it to the profile so that DSH loads it by itself."""
        return await self._run_exclusively(self._install(package, by_user=by_user))

    async def remove(self, name: str) -> str:
        return await self._run_exclusively(self._remove(name))

    async def restore(self, plugin: Plugin, package: Package) -> None:
        async with self.lock:
            try:
                await self.start(package, may_wait=True)
            except Refusal as error:
                await self.quarantine(plugin.profile, plugin.name, str(error))
            await self.publish_state()

    async def start(self, package: Package, *, may_wait: bool = False) -> list[str]:
        """Run a copy of the package, and record nothing. The caller holds the lock."""
        copy = await asyncio.to_thread(self.copies.make, package)
        call = StartPlugin(package.name, str(copy), package.folder, self.options.deadline, may_wait)
        try:
            return await self.host.call(call)
        except HostError as error:
            raise Refusal(one_line(str(error).replace(str(copy), package.folder), ERROR_CHARACTERS)) from None

    async def publish_state(self) -> dict[str, Running]:
        """Record and return the running plugins, and delete unused copies. The caller holds the lock."""
        known, running = self.store.running(self.host.id), await self.host.call(ListPlugins())
        crashed_before = {each.folder for each in known if each.state == "crashed"}
        for each in running:
            if each.state == "crashed" and each.folder not in crashed_before:
                error = one_line(each.error or "", ERROR_CHARACTERS)
                await self.quarantine(self.host.profile, each.name, error)
        if running != known:
            self.store.set_running(self.host.id, running)
        await asyncio.to_thread(self.copies.keep_only, {each.folder for each in running})
        return {each.name: each for each in running}

    @on(PluginsChanged)
    async def follow_change(self, _hook: PluginsChanged) -> None:
        self.bus.spawn(self.refresh())

    async def refresh(self) -> None:
        async with self.lock:
            await self.publish_state()

    async def quarantine(self, profile: str, name: str, error: str) -> None:
        await self.services.db.commit(self.store.fail, profile, name, error, quarantine=True)
        self._record(phrase("{name} is quarantined: {error}", name=name, error=error), "error")

    def _failure(self, name: str, error: Exception, *, counts: bool = True) -> Refusal:
        """Record a failed load, and return the refusal to raise for it."""
        if counts:
            with speaking("en"):  # A model may read it.
                self.services.db.later(self.store.fail, self.host.profile, name, str(error))
        text = self._record(phrase("{name} was not loaded: {error}", name=name, error=error), "error")
        running = self.running(name)
        if counts and running and running.state == "active":
            text = _("{text}\nIts earlier code is still running.", text=text)
        return Refusal(text)

    async def _run_exclusively(self, operation: Awaitable[str]) -> str:
        """Run under the lock, to the end even if the turn is cancelled, so that DSH and our records agree."""

        async def locked() -> str:
            async with self.lock:
                return await operation

        return await asyncio.shield(locked())

    async def _load(self, package: Package, *, by_user: bool) -> str:
        self.check_loadable(package)
        try:
            cleared = await self.start(package)
        except Refusal as error:
            await self.publish_state()
            raise self._failure(package.name, error) from None
        await self.services.db.commit(self.store.accept, self.host.profile, package, by_user=by_user)
        running = (await self.publish_state())[package.name]
        if running.state != "active":
            raise Refusal(_("{name} stopped at once: {error}", name=package.name, error=running.error))
        lines = [self._record(phrase("{name} is active.", name=package.name)), *_describe_cleared(cleared)]
        return " ".join([*lines, *_remarks(package, running)])

    async def _install(self, package: Package, *, by_user: bool) -> str:
        home, profile, name = self.services.home, self.host.profile, package.name
        await self._load(package, by_user=by_user)
        running = (await self.publish_state())[name]
        patch, copy = PatchFile(home, profile), installed.new_folder(home, profile, package)
        patch.find(installed.row_id(name))  # Refuses a broken file before anything is written.
        await asyncio.to_thread(installed.unpack, package, copy, Path(running.folder))
        hands_over = await self.host.call(FollowsPatchFiles())
        if hands_over:
            await self.host.call(StopPlugin(name))
        await self.services.db.commit(self.store.change, profile, name, installed=str(copy))
        await asyncio.to_thread(patch.put, installed.row_of(name, copy, running.entry))
        if hands_over and not await self._await_row(name, present=True):
            await asyncio.to_thread(installed.uninstall, home, profile, name, copy)
            await self.services.db.commit(self.store.change, profile, name, installed=None)
            await self._await_row(name, present=False)
            await self._load(package, by_user=by_user)
            raise Refusal(_("DSH did not start {name} from its profile. It stays injected.", name=name))
        await self.publish_state()
        return self._record(phrase("{name} is installed in {path}.", name=name, path=patch.path))

    async def _remove(self, name: str) -> str:
        cleared = await self.host.call(StopPlugin(name))
        was_injected = self.running(name) is not None
        plugin = self.store.plugin(self.host.profile, name)
        if plugin:
            await asyncio.to_thread(installed.remove_files, self.services.home, plugin)
            await self.services.db.commit(self.store.remove, plugin.profile, name)
        await self.publish_state()
        lines = [self._record(phrase("{name} is removed.", name=name)), *_describe_cleared(cleared)]
        if plugin and plugin.installed and not was_injected:
            follows = await self.host.call(FollowsPatchFiles())
            if not (follows and await self._await_row(name, present=False)):
                lines.append(_("This DSH runs it until its next start."))
        return " ".join(lines)

    async def _await_row(self, name: str, *, present: bool) -> bool:
        return await self.host.call(AwaitPatchRow(installed.row_id(name), present, self.options.deadline))

    def _record(self, text: Phrase, level: Level = "info") -> str:
        self.journal.record(None, JOURNAL_KIND, text, level)
        return str(text)


def _describe_cleared(routes: list[str]) -> list[str]:
    paths = ", ".join(routes)
    text = _("Cleared web routes that it had registered outside ctx.effect: {paths}.", paths=paths)
    return [text] if routes else []


def _remarks(package: Package, running: Running) -> list[str]:
    remarks = []
    if running.tools:
        remarks.append(_("Tools: {names}.", names=", ".join(running.tools)))
    if running.in_browser:
        remarks.append(_("Its browser half is being served. Reload the page if it does not show."))
    elif package.has_browser_half:
        remarks.append(_("Its browser half is not loaded. Install it in the web profile and restart DSH."))
    if package.stale:
        remarks.append(_("{path} is newer than the JavaScript. Build it again.", path=package.stale))
    return remarks
