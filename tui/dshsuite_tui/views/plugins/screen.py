"""Injected plugins, and the code that models want to run."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from dshsuite.features.plugins import api as plugins
from dshsuite.features.plugins.api import PluginStatus, Proposal
from dshsuite.i18n import _
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.plugins.code_review import CodeReview
from dshsuite_tui.views.plugins.table import PluginTable, ProposalTable, describe, history
from dshsuite_tui.widgets.text import Scroll, Text, set_title

HISTORY_ENTRIES = 30


class PluginsScreen(SuiteScreen):
    HELP = _("Plugins that were loaded into a running DSH. Code that a model wrote waits here for you.")
    AUTO_FOCUS = "PluginTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("A", "review", _("review and approve"), id="plugins.review"),
        Binding("R", "reject", _("reject"), tooltip=_("reject the waiting code"), id="plugins.reject"),
        Binding("i", "inject", _("inject"), tooltip=_("load a plugin from a folder"), id="plugins.inject"),
        Binding("r", "reload_plugin", _("reload"), tooltip=_("load the plugin again"), id="plugins.reload"),
        Binding("x", "remove_plugin", _("remove"), tooltip=_("unload the plugin"), id="plugins.remove"),
        Binding("P", "install_plugin", _("install permanently"), show=False, id="plugins.install"),
    ]
    WRITING_ACTIONS = frozenset({"reject", "inject", "reload_plugin", "remove_plugin", "install_plugin"})

    table = getters.query_one(PluginTable)
    proposals = getters.query_one(ProposalTable)

    def compose_body(self) -> ComposeResult:
        yield ProposalTable(self._session_title)
        yield PluginTable()
        with Horizontal(id="plugin-details"):
            for name, title in (("about", _("Details")), ("history", _("History"))):
                with Scroll(classes="pane") as pane:
                    pane.border_title = title
                    yield Text(id=name)

    def reload(self) -> None:
        found = plugins.overview(self.control)
        self.proposals.show(found.proposals)
        self.proposals.display = bool(found.proposals)
        self.proposals.styles.height = min(len(found.proposals), 3) + 2
        set_title(self.proposals, _("Waiting for your approval {count}", count=len(found.proposals)))
        set_title(self.table, _("Plugins {count}", count=len(found.plugins)))
        self.table.show(found.plugins, self._empty_text())
        entries = plugins.history(self.control, HISTORY_ENTRIES)
        self.query_one("#history", Text).show(history(entries))
        self.show_selected()

    @on(PluginTable.Highlighted)
    def show_selected(self) -> None:
        reload_key = self.app.key_of("plugins.reload", "r")
        self.query_one("#about", Text).show(describe(self.table.current, reload_key))

    def obstacles(self) -> dict[str, str]:
        found: dict[str, str] = {}
        if not self.proposals.rows:
            found |= dict.fromkeys(("review", "reject"), _("No code waits for your approval."))
        if not self.table.rows:
            about_one = ("reload_plugin", "remove_plugin", "install_plugin")
            found |= dict.fromkeys(about_one, _("No plugin is injected."))
        return found

    @on(ProposalTable.Selected, "ProposalTable")
    def action_review(self) -> None:
        proposal = self.proposals.current
        if proposal:
            review = CodeReview(proposal, self._session_title(proposal), readonly=self.control.readonly)
            self.app.push_screen(review, partial(self._decide, proposal))

    def action_reject(self) -> None:
        if self.proposals.current:
            self._decide(self.proposals.current, False)

    def action_inject(self) -> None:
        self._ask(_("Load the plugin in which folder?"), partial(plugins.inject, self.control), "~/my-plugin")

    def action_reload_plugin(self) -> None:
        plugin = self.table.current
        if plugin:
            reload = partial(plugins.reload, self.control, plugin.name, plugin.profile)
            warning = _unseen_code_warning(plugin)
            if warning:
                self._confirm(warning, _("Reload"), reload)
            else:
                self.app.perform(reload)

    def action_install_plugin(self) -> None:
        plugin = self.table.current
        if plugin:
            question = _("Install {name} in the profile {profile}?", name=plugin.name, profile=plugin.profile)
            install = partial(plugins.install, self.control, plugin.folder, plugin.profile)
            self._confirm(f"{question} {_unseen_code_warning(plugin)}".rstrip(), _("Install"), install)

    def action_remove_plugin(self) -> None:
        plugin = self.table.current
        if plugin:
            question = _("Remove {name}? Its source stays in {path}.", name=plugin.name, path=plugin.folder)
            remove = partial(plugins.remove, self.control, plugin.name, plugin.profile)
            self._confirm(question, _("Remove"), remove)

    def _confirm(self, question: str, button: str, action: Callable[[], str]) -> None:
        self.app.confirm(question, button, partial(self.app.perform, action))

    def _decide(self, proposal: Proposal, approved: bool | None) -> None:
        if approved:
            self.app.perform(partial(plugins.decide, self.control, proposal.id, approved=True))
        elif approved is not None:
            self._ask(
                _("Reject: {title}. Tell the model why, if you like.", title=proposal.title),
                lambda why: plugins.decide(self.control, proposal.id, approved=False, reason=why),
            )

    def _ask(self, question: str, action: Callable[[str], str], placeholder: str = "") -> None:
        self.app.ask(question, lambda text: self.app.perform(partial(action, text)), placeholder=placeholder)

    def _session_title(self, proposal: Proposal) -> str:
        return self.app.name_of(proposal.session)

    def _empty_text(self) -> str:
        key = self.app.key_of("plugins.inject", "i")
        if not self.app.snapshot.hosts:
            return _(
                "No plugin is injected.\nStart DSH, then press {key} to load one from a folder.", key=key
            )
        return _(
            "No plugin is injected. Press {key} to load one from a folder.\n"
            "dshsuite plugins new DIR writes one to start from.\n"
            "/dev on in a session lets its model write one.",
            key=key,
        )


def _unseen_code_warning(plugin: PluginStatus) -> str:
    if plugin.by_user and not plugin.touched_by:
        return ""
    return _(
        "A model may have edited {path}. What is there now will run with all of DSH's rights.",
        path=plugin.folder,
    )
