"""The tools with which a model develops plugins. A tool that would run its code asks the user first."""

import asyncio
from pathlib import Path

from pydantic import Field

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.errors import Refusal
from dshsuite.features.plugins.messages import ClearRoutes, WriteAsAgent
from dshsuite.features.plugins.package import Package, read_package
from dshsuite.features.plugins.review import show_files
from dshsuite.features.plugins.scaffold import Form, scaffold_files
from dshsuite.features.plugins.self_test import self_test
from dshsuite.features.plugins.status import statuses
from dshsuite.features.plugins.switch import DevTools, dev_tool
from dshsuite.i18n import Phrase, _, phrase


class PluginFolder(Arguments):
    dir: str


class NamePart(Arguments):
    match: str


class PackageName(Arguments):
    package_name: str = ""


class RoutePrefix(Arguments):
    prefix: str = ""


class RepairOptions(Arguments):
    check: bool = Field(default=False, description="Only report")


class NewPlugin(PluginFolder):
    name: str
    form: Form = "toolkit"
    description: str = ""


class PluginTools(DevTools):
    @dev_tool("dev_scaffold_plugin", "Write a plain-JS plugin into an empty folder.", NewPlugin)
    async def scaffold(self, agent: Agent, arguments: NewPlugin) -> str:
        folder = _workspace_folder(agent, arguments.dir)
        files = scaffold_files(folder, arguments.name, arguments.form, arguments.description)
        for name, text in files.items():
            await self.host.call(WriteAsAgent(str(folder / name), text), agent)
        return f"Wrote {', '.join(files)} in {folder}. It needs no build: load it with dev_inject_plugin."

    @dev_tool(
        "dev_inject_plugin",
        "Load a plugin folder into the running DSH, once the user approves its code. No node_modules.",
        PluginFolder,
    )
    async def inject(self, agent: Agent, arguments: PluginFolder) -> str:
        package = await self._read(agent, arguments.dir)
        await self._approve(agent, package, phrase("load the plugin {name}", name=package.name))
        return await self.injector.load(package, by_user=False)

    @dev_tool("dev_reload_package", "Load a plugin's edited code, once approved.", PackageName)
    async def reload(self, agent: Agent, arguments: PackageName) -> str:
        if not arguments.package_name.strip():
            return await self.status(agent, arguments)
        package = await self._read(agent, self.injector.find(arguments.package_name).folder)
        await self._approve(agent, package, phrase("reload the plugin {name}", name=package.name))
        return await self.injector.load(package, by_user=False)

    @dev_tool(
        "dev_install_package", "Install a plugin in this profile for good, once approved.", PluginFolder
    )
    async def install(self, agent: Agent, arguments: PluginFolder) -> str:
        package = await self._read(agent, arguments.dir)
        await self._approve(agent, package, phrase("install the plugin {name} for good", name=package.name))
        return await self.injector.install(package, by_user=False)

    @dev_tool("dev_uninject_plugin", "Remove an injected plugin. Its source stays.", NamePart)
    async def remove(self, agent: Agent, arguments: NamePart) -> str:
        plugin = self.injector.find(arguments.match)
        if plugin.by_user or plugin.installed or not _is_in_workspace(agent, Path(plugin.folder)):
            title = phrase("remove the plugin {name}", name=plugin.name)
            await self.approvals.require(agent, title, _("Its source stays in {path}.", path=plugin.folder))
        return await self.injector.remove(plugin.name)

    @dev_tool("dev_injected_list", "List the injected plugins.", Arguments)
    async def list_plugins(self, agent: Agent, _arguments: Arguments) -> str:
        lines = (f"{plugin.name}: {plugin.folder}" for plugin in self.store.plugins(self.host.profile))
        return "\n".join(lines) or "No plugin is injected."

    @dev_tool("dev_plugin_status", "Each plugin's state, tools, counters and last error.", Arguments)
    async def status(self, agent: Agent, _arguments: Arguments) -> str:
        lines = (
            f"{each.name}: {each.state}; tools: {', '.join(each.tools) or 'none'}; "
            f"{each.loads} loads, {each.failures} failures; last error: {each.error or 'none'}"
            for each in statuses(self.services.home, self.store, {self.host.id: self.host.profile})
            if each.profile == self.host.profile
        )
        return "\n".join(lines) or "No plugin is injected."

    @dev_tool("dev_clear_routes", "Drop web routes that removed plugins left behind.", RoutePrefix)
    async def clear_routes(self, agent: Agent, arguments: RoutePrefix) -> str:
        cleared = await self.host.call(ClearRoutes(arguments.prefix))
        return f"Cleared {', '.join(cleared)}." if cleared else "No removed plugin has such a route."

    @dev_tool("dev_self_test", "Check that this DSH can load, reload and remove plugins.", Arguments)
    async def test(self, agent: Agent, _arguments: Arguments) -> str:
        checks = await self_test(self.injector)
        return "\n".join(f"{'PASS' if check.passed else 'FAIL'} {check.name}" for check in checks)

    @dev_tool("dev_fix_patch", "Mend DSH's patch files and duplicate ids, once approved.", RepairOptions)
    async def fix_patch(self, agent: Agent, arguments: RepairOptions) -> str:
        return await self._repair(agent, links=False, check=arguments.check)

    @dev_tool("dev_heal_links", "Mend the profiles' package links, once approved.", RepairOptions)
    async def heal_links(self, agent: Agent, arguments: RepairOptions) -> str:
        return await self._repair(agent, links=True, check=arguments.check)

    async def _repair(self, agent: Agent, *, links: bool, check: bool) -> str:
        """List the faults and, unless `check`, mend them. Only the user sees the files, which hold keys."""
        from dshsuite.features.plugins.repair import backups, examine

        plan = await asyncio.to_thread(examine.examine, self.services.home)
        (plan.texts if links else plan.links).clear()
        faults = [fault for fault in plan.faults if (fault.check == "link") == links]
        lines = [
            " ".join([fault.text.partition("\n")[0], fault.advice or "Can be mended."]) for fault in faults
        ]
        changes = "" if check else plan.show()
        if changes:
            await self.approvals.require(agent, phrase("mend DSH's own files"), changes)
            await asyncio.to_thread(backups.carry_out, self.services.home, plan)
            lines.append("Mended what could be.")
        return "\n".join(lines) or "Nothing is wrong."

    async def _read(self, agent: Agent, path: str) -> Package:
        try:
            return await asyncio.to_thread(read_package, _workspace_folder(agent, path), follow_links=False)
        except (OSError, ValueError) as error:
            raise Refusal(str(error)) from None

    async def _approve(self, agent: Agent, package: Package, title: Phrase) -> None:
        self.injector.check_loadable(package)
        accepted = self.store.code(self.host.profile, package.name)
        changes = show_files(package.files, accepted.files if accepted else {})
        await self.approvals.require(agent, title, changes)


def _is_in_workspace(agent: Agent, folder: Path) -> bool:
    return agent.cwd is not None and folder.is_relative_to(Path(agent.cwd).resolve())


def _workspace_folder(agent: Agent, path: str) -> Path:
    """Resolve a path that the model gave, and refuse one outside the session's workspace."""
    if not path.strip():
        raise Refusal("Name a folder.")
    folder = Path(agent.cwd or "", path).resolve()
    if not _is_in_workspace(agent, folder):
        raise Refusal(f"{path} is outside this session's workspace.")
    return folder
