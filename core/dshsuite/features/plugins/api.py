"""Local plugins, as the panel and the CLI see and steer them."""

from msgspec import Struct

from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_host, running_hosts
from dshsuite.contracts.messages import Request
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.plugins import messages
from dshsuite.features.plugins.status import PluginStatus, statuses
from dshsuite.features.plugins.store import PluginStore, Proposal, pick_name
from dshsuite.home.hosts import HostNote
from dshsuite.home.paths import typed_path
from dshsuite.i18n import _


class Overview(Struct, frozen=True):
    plugins: list[PluginStatus]
    proposals: list[Proposal]


def overview(control: Control) -> Overview:
    store, hosts = PluginStore(control.db), {host.id: host.profile for host in running_hosts(control)}
    return Overview(statuses(control.home, store, hosts), store.proposals(hosts))


def inject(control: Control, folder: str, profile: str | None = None) -> str:
    return _ask_each(control, _hosts(control, profile), messages.InjectPlugin(_absolute(folder)))


def install(control: Control, folder: str, profile: str | None = None) -> str:
    one_per_profile = {host.profile: host for host in _hosts(control, profile)}
    return _ask_each(control, list(one_per_profile.values()), messages.InstallPlugin(_absolute(folder)))


def reload(control: Control, name: str, profile: str | None = None) -> str:
    name, profiles = _find(control, name, profile)
    return _ask_each(control, _hosts(control, *profiles), messages.ReloadPlugin(name))


def remove(control: Control, name: str, profile: str | None = None) -> str:
    """Works with no DSH running, too."""
    from dshsuite.features.plugins.installed import remove_files

    control.require_writable()
    name, profiles = _find(control, name, profile)
    hosts = [host for host in _serving(control) if host.profile in profiles]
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


def self_test(control: Control, profile: str | None = None) -> dict[str, list[messages.Check]]:
    hosts = _hosts(control, profile)
    return {_label(host): ask_host(control, host.id, messages.TestInjector()) for host in hosts}


def _absolute(folder: str) -> str:
    if not folder.strip():
        raise UsageError(_("Name the plugin's folder."))
    return str(typed_path(folder.strip()))


def _find(control: Control, wanted: str, profile: str | None) -> tuple[str, set[str]]:
    """A plugin's full name, and the profiles that have it."""
    plugins = PluginStore(control.db).plugins(profile)
    name = pick_name(wanted, {plugin.name for plugin in plugins})
    return name, {plugin.profile for plugin in plugins if plugin.name == name}


def _serving(control: Control) -> list[HostNote]:
    return [host for host in running_hosts(control) if host.engine_pid]


def _hosts(control: Control, *profiles: str | None) -> list[HostNote]:
    """The hosts of those profiles, where None stands for any."""
    control.require_writable()
    if hosts := [host for host in _serving(control) if None in profiles or host.profile in profiles]:
        return hosts
    if named := ", ".join(sorted(filter(None, profiles))):
        raise Refusal(_("No DSH runs the profile {profile} with dshsuite. Start one first.", profile=named))
    raise Refusal(_("No DSH is running with dshsuite. Start one first."))


def _label(host: HostNote) -> str:
    return f"{host.profile} ({host.pid})"


def _ask_each(control: Control, hosts: list[HostNote], request: Request[str]) -> str:
    """Every host is asked. If any refuses, the refusal holds the answers of all."""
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
