"""What the panel and the CLI may do with local plugins and with DSH's own files, and read of them."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_host, hosts_with_engine, running_hosts
from dshsuite.contracts.messages import Request
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.plugins import messages
from dshsuite.features.plugins.installed import remove_files
from dshsuite.features.plugins.repair import backups
from dshsuite.features.plugins.repair.examine import examine
from dshsuite.features.plugins.repair.layers import Profile
from dshsuite.features.plugins.repair.plan import RepairPlan
from dshsuite.features.plugins.scaffold import Form, scaffold_files
from dshsuite.features.plugins.status import PluginStatus, state_label, statuses
from dshsuite.features.plugins.store import JOURNAL_KIND, PluginStore, Proposal, pick_name
from dshsuite.home.hosts import HostNote
from dshsuite.home.paths import typed_path
from dshsuite.i18n import _
from dshsuite.store.journal import Entry, Journal

__all__ = ["Entry", "Form", "PluginStatus", "Proposal", "RepairPlan", "examine", "state_label"]


class PluginOverview(Struct, frozen=True):
    plugins: list[PluginStatus]
    proposals: list[Proposal]


def overview(control: Control) -> PluginOverview:
    store, hosts = PluginStore(control.db), {host.id: host.profile for host in running_hosts(control)}
    return PluginOverview(statuses(control.home, store, hosts), store.proposals(hosts))


def history(control: Control, limit: int) -> list[Entry]:
    """Return the latest loads, failures and approvals."""
    return Journal(control.db).of_kind(JOURNAL_KIND, limit)


def create(control: Control, folder: Path, name: str | None, form: Form) -> str:
    """Write a new plugin into a new or empty folder."""
    control.require_writable()
    folder = typed_path(folder)
    files = scaffold_files(folder, name or folder.name.lower(), form)
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8")
    return _(
        "Wrote {files}. Load it with dshsuite plugins inject {path}", files=", ".join(files), path=folder
    )


def inject(control: Control, folder: str, profile: str | None = None) -> str:
    return _ask_each(control, _hosts(control, profile), messages.InjectPlugin(_absolute(folder)))


def install(control: Control, folder: str, profile: str | None = None) -> str:
    one_per_profile = {host.profile: host for host in _hosts(control, profile)}
    return _ask_each(control, list(one_per_profile.values()), messages.InstallPlugin(_absolute(folder)))


def reload(control: Control, name: str, profile: str | None = None) -> str:
    name, profiles = _find(control, name, profile)
    return _ask_each(control, _hosts(control, *profiles), messages.ReloadPlugin(name))


def remove(control: Control, name: str, profile: str | None = None) -> str:
    """Unload the plugin wherever it runs, and forget it. No DSH has to be running."""
    control.require_writable()
    name, profiles = _find(control, name, profile)
    hosts = [host for host in hosts_with_engine(control) if host.profile in profiles]
    reply = _ask_each(control, hosts, messages.RemovePlugin(name))
    store = PluginStore(control.db)
    for plugin in store.plugins():
        if plugin.name == name and plugin.profile in profiles:
            remove_files(control.home, plugin)
            store.remove(plugin.profile, plugin.name)
    return reply or _("{name} is removed.", name=name)


def decide(control: Control, proposal: str, *, approved: bool, reason: str = "") -> str:
    wanted = proposal.strip().lower()
    waiting = next((each for each in overview(control).proposals if each.id == wanted), None)
    if waiting is None:
        raise Refusal(_("Nothing with the id {id} waits for approval.", id=proposal))
    return ask_host(control, waiting.host, messages.DecideProposal(waiting.id, approved, reason))


def self_test(control: Control, profile: str | None = None) -> dict[str, list[messages.SelfTestStep]]:
    hosts = _hosts(control, profile)
    return {_label(host): ask_host(control, host.id, messages.TestInjector()) for host in hosts}


def repair(control: Control, plan: RepairPlan) -> Path:
    """Back up the files that the plan changes, carry it out, and return the backup's folder."""
    control.require_writable()
    return backups.carry_out(control.home, plan)


def undo_repair(control: Control) -> list[str]:
    """Take back the latest repair, and return the paths that were restored."""
    control.require_writable()
    return backups.undo(control.home)


def bundled_rows(control: Control, profile: str) -> list[Any]:
    """Return the patch rows of a profile's bundles. Raises `ValueError` if it has no manifest yet."""
    layers = Profile(control.home, profile, RepairPlan()).layers()
    return [row for layer in layers if layer.bundle for row in layer.rows]


def _absolute(folder: str) -> str:
    if not folder.strip():
        raise UsageError(_("Name the plugin's folder."))
    return str(typed_path(folder.strip()))


def _find(control: Control, wanted: str, profile: str | None) -> tuple[str, set[str]]:
    """Return a plugin's full name, and the profiles that have it."""
    plugins = PluginStore(control.db).plugins(profile)
    name = pick_name(wanted, {plugin.name for plugin in plugins})
    return name, {plugin.profile for plugin in plugins if plugin.name == name}


def _hosts(control: Control, *profiles: str | None) -> list[HostNote]:
    """Return the hosts that run one of the profiles, or refuse. None stands for any profile."""
    control.require_writable()
    hosts = [host for host in hosts_with_engine(control) if None in profiles or host.profile in profiles]
    if hosts:
        return hosts
    named = ", ".join(sorted(filter(None, profiles)))
    if named:
        raise Refusal(_("No DSH runs the profile {profile} with dshsuite. Start one first.", profile=named))
    raise Refusal(_("No DSH is running with dshsuite. Start one first."))


def _label(host: HostNote) -> str:
    return f"{host.profile} ({host.pid})"


def _ask_each(control: Control, hosts: list[HostNote], request: Request[str]) -> str:
    """Ask every host, and return their answers. If one refuses, raise a refusal with all the answers."""
    answers, refused = [], False
    for host in hosts:
        try:
            answer = ask_host(control, host.id, request)
        except Refusal as refusal:
            answer, refused = str(refusal), True
        answers.append(f"{_label(host)}: {answer}" if len(hosts) > 1 else answer)
    if refused:
        raise Refusal("\n".join(answers))
    return "\n".join(answers)
