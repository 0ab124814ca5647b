"""Each plugin as the panel, the CLI and the model see it."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from dshsuite.features.plugins.messages import Running
from dshsuite.features.plugins.reach import possible_writer
from dshsuite.features.plugins.store import Plugin, PluginStore
from dshsuite.home import Home
from dshsuite.i18n import _

State = Literal["active", "waiting", "quarantined", "installed", "stopped"]


class PluginStatus(Struct, frozen=True):
    name: str
    profile: str
    state: State
    folder: str
    by_user: bool
    touched_by: str | None
    """A session that may have written to its code since it was loaded."""
    loaded_at: float
    loads: int
    failures: int
    error: str | None
    tools: tuple[str, ...]
    schema_size: int
    """Characters that its tools add to every request."""
    in_browser: bool


def state_label(state: State) -> str:
    return {
        "active": _("active"),
        "waiting": _("waiting"),
        "quarantined": _("quarantined"),
        "installed": _("installed"),
        "stopped": _("stopped"),
    }[state]


def statuses(home: Home, store: PluginStore, hosts: Mapping[int, str]) -> list[PluginStatus]:
    """Return the status of every plugin. `hosts` gives the profile of each running DSH."""
    running = {(profile, each.name): each for host, profile in hosts.items() for each in store.running(host)}
    return [_status(home, plugin, running.get((plugin.profile, plugin.name))) for plugin in store.plugins()]


def _state(plugin: Plugin, running: Running | None) -> State:
    if plugin.installed:
        return "installed"
    if running and running.state != "crashed":
        return running.state
    return "quarantined" if plugin.quarantined else "stopped"


def _status(home: Home, plugin: Plugin, running: Running | None) -> PluginStatus:
    tools = running.tools if running else {}
    return PluginStatus(
        name=plugin.name,
        profile=plugin.profile,
        state=_state(plugin, running),
        folder=plugin.folder,
        by_user=plugin.by_user,
        touched_by=plugin.touched_by
        or possible_writer(home, (plugin.folder, *plugin.borrowed), plugin.booted_at),
        loaded_at=plugin.loaded_at,
        loads=plugin.loads,
        failures=plugin.failures,
        error=plugin.error or (running.error if running else None),
        tools=tuple(tools),
        schema_size=sum(tools.values()),
        in_browser=bool(running and running.in_browser),
    )
