"""The tables and texts of the Plugins view."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from textual.content import Content

from dshsuite.features.plugins.api import Entry, PluginStatus, Proposal, state_label
from dshsuite.i18n import _
from dshsuite.text import one_line, printable, short_count
from dshsuite_tui.views.sessions.timeline import entry_line
from dshsuite_tui.widgets.marks import MUTED, field, moment
from dshsuite_tui.widgets.table import AS_SHOWN, Column, RowTable

_STATE_STYLES = {
    "active": "$text-success",
    "waiting": "$text-warning",
    "quarantined": "b $text-error",
    "stopped": MUTED,
}


def _state(plugin: PluginStatus) -> Content:
    return Content.styled(state_label(plugin.state), _STATE_STYLES.get(plugin.state, ""))


def _last_error(plugin: PluginStatus) -> Content:
    return Content.styled(one_line(plugin.error or ""), "$text-error")


def _number_column(
    heading: str, name: str, width: int, show: Callable[[int], str], minor: int = 0
) -> Column[PluginStatus]:
    number = attrgetter(name)
    return Column(heading, lambda plugin: show(number(plugin)), width, right=True, minor=minor, order=number)


class PluginTable(RowTable[PluginStatus]):
    def __init__(self) -> None:
        columns: list[Column[PluginStatus]] = [
            Column(_("state"), _state, 11, order=AS_SHOWN),
            Column(_("name"), attrgetter("name"), 14, grow=1, order=attrgetter("name")),
            Column(_("profile"), attrgetter("profile"), 7, minor=2, order=AS_SHOWN),
            _number_column(_("schema"), "schema_size", 6, short_count),
            _number_column(_("loads"), "loads", 5, str, minor=1),
            _number_column(_("failures"), "failures", 8, str, minor=1),
            Column(_("last error"), _last_error, 16, grow=3),
        ]
        super().__init__(columns, attrgetter("profile", "name"), classes="pane")


class ProposalTable(RowTable[Proposal]):
    def __init__(self, session_title: Callable[[Proposal], str]) -> None:
        columns: list[Column[Proposal]] = [
            Column("", lambda proposal: moment(proposal.at), 5),
            Column("", lambda proposal: Content.styled(str(proposal.title), "b $text-warning"), 30, grow=1),
            Column("", session_title, 20, grow=1),
        ]
        super().__init__(columns, attrgetter("id"), classes="pane")


def describe(plugin: PluginStatus | None, reload_key: str) -> Content:
    if plugin is None:
        return Content()
    loaded = _("{time}, by you", time=moment(plugin.loaded_at))
    if not plugin.by_user:
        loaded = _("{time}, by a model with your approval", time=moment(plugin.loaded_at))
    tools = _("{names} ({size} characters a request)", names=", ".join(plugin.tools), size=plugin.schema_size)
    facts: dict[str, str | Content] = {
        _("error"): Content.styled(printable(plugin.error or ""), "$text-error"),
        _("next"): _("Mend it, then press {key}.", key=reload_key) if plugin.state == "quarantined" else "",
        _("folder"): printable(plugin.folder),
        _("loaded"): loaded,
        _("tools"): tools if plugin.tools else "",
        _("browser"): _("its browser code is being served") if plugin.in_browser else "",
    }
    lines = (field(label, fact) for label, fact in facts.items() if len(fact))
    return Content("\n").join(lines)


def history(entries: Sequence[Entry]) -> Content:
    if not entries:
        return Content.styled(_("Loads and failures appear here."), MUTED)
    return Content("\n").join(map(entry_line, entries))
