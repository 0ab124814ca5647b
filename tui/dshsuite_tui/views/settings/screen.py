"""Every setting, with its value and the layer that it comes from."""

import subprocess
from functools import partial
from typing import Any, ClassVar

from textual import getters, on
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.content import Content

from dshsuite.client.editing import SettingRow, editor_command, list_settings
from dshsuite.config.edit import UNSET
from dshsuite.config.parse import format_value
from dshsuite.config.scope import DEFAULT, Scope
from dshsuite.contracts.session import project_of, title_of
from dshsuite.errors import Refusal
from dshsuite.features.alerts.api import AlertSettings, send_test
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.settings.editor import SettingEditor
from dshsuite_tui.widgets.filter_bar import FILTER_BINDINGS, FilterBar
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import AS_SHOWN, Column, RowTable
from dshsuite_tui.widgets.tabs import tabs
from dshsuite_tui.widgets.text import Text, set_title

_LAYERS = {
    "default": Content.styled(_("built in"), MUTED),
    "config": Content.styled("config.yaml", "$text-primary"),
    "project": Content.styled(_("project"), "$text-secondary"),
    "session": Content.styled(_("session"), "$text-accent"),
}


def _key(row: SettingRow) -> Content:
    section, dot, name = row.setting.key.partition(".")
    return Content.assemble((section + dot, MUTED), name)


def _value(row: SettingRow) -> Content:
    if row.value is None:
        return Content.styled(_("not set"), MUTED)
    return Content.styled(one_line(format_value(row.value)), "" if row.layer == "default" else "b")


_COLUMNS: list[Column[SettingRow]] = [
    Column(_("setting"), _key, 30, order=AS_SHOWN),
    Column(_("value"), _value, 18, grow=1),
    Column(_("from"), lambda row: _LAYERS[row.layer], 11, order=lambda row: -list(_LAYERS).index(row.layer)),
    Column("", lambda row: Content.styled(_(row.setting.help), MUTED), 30, grow=4, minor=1),
]


class SettingsScreen(SuiteScreen):
    HELP = _("A session's setting beats its project's, which beats config.yaml. Changes hold at once.")
    AUTO_FOCUS = "RowTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter",
            "change",
            _("change"),
            tooltip=_("change the setting"),
            id="settings.change",
            priority=True,
        ),
        Binding("x", "unset", _("unset"), tooltip=_("unset it in this scope"), id="settings.unset"),
        Binding("left_square_bracket", "scope(-1)", _("wider scope"), show=False, id="tab.previous"),
        Binding("right_square_bracket", "scope(1)", _("scope"), tooltip=_("narrower scope"), id="tab.next"),
        Binding("e", "open_editor", _("editor"), tooltip=_("open the file in $EDITOR"), id="settings.editor"),
        *FILTER_BINDINGS,
        Binding("T", "test_alerts", _("test alerts"), tooltip=_("send a test alert"), id="alerts.test"),
    ]
    WRITING_ACTIONS = frozenset({"select", "change", "unset", "open_editor", "test_alerts"})

    table: getters.query_one[RowTable[SettingRow]] = getters.query_one(RowTable)
    filter_bar = getters.query_one(FilterBar)
    _scope_index = 0

    @property
    def scopes(self) -> list[tuple[str, Scope]]:
        """The default, then the project and the session that are selected on the Sessions view."""
        scopes = [(_("All sessions"), DEFAULT)]
        session = self.app.selected_session
        if session:
            if session.scope.project:
                scopes.append((_("Project {name}", name=project_of(session)), Scope(session.scope.project)))
            scopes.append((_("Session {title}", title=title_of(session, 28)), session.scope))
        return scopes

    @property
    def scope(self) -> Scope:
        return self.scopes[self._scope_index % len(self.scopes)][1]

    def compose_body(self) -> ComposeResult:
        yield Text(id="scopes")
        yield FilterBar()
        yield RowTable(_COLUMNS, lambda row: row.setting.key, classes="pane")
        yield Text(id="about", classes="pane")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (action == "change" and self.filter_bar.has_focus)

    def obstacles(self) -> dict[str, str]:
        found = {}
        if not self.app.selected_session:
            found["scope"] = _("Select a session on the Sessions view to set it or its project.")
        if not self.control.config.section(AlertSettings, self.scope).send:
            found["test_alerts"] = _("Set alerts.send to an address first, such as ntfy://example.com/topic.")
        return found

    @on(FilterBar.Changed)
    def reload(self) -> None:
        scope = self.scope
        names = {index: name for index, (name, _scope) in enumerate(self.scopes)}
        self.query_one("#scopes", Text).show(tabs(names, self._scope_index % len(names), "show_scope"))
        rows = [
            row
            for row in list_settings(self.control, scope)
            if self.filter_bar.matches(f"{row.setting.key} {_(row.setting.help)}")
        ]
        wanted = f" /{self.filter_bar.value}" if self.filter_bar.value else ""
        set_title(self.table, _("Settings {count}", count=len(rows)) + wanted)
        self.table.show(
            rows, _("No setting matches. {key} clears the filter.", key=self.app.key_of("back", "Esc"))
        )
        self.describe()

    @on(RowTable.Highlighted)
    def describe(self) -> None:
        about, row = self.query_one("#about", Text), self.table.current
        set_title(about, row.setting.key if row else "")
        if row is None:
            about.show("")
            return
        choices = " · ".join(map(format_value, self._choices(row)))
        about.show(Content.assemble(_(row.setting.help), "\n", (choices, MUTED)))

    @on(RowTable.Selected)
    def action_change(self) -> None:
        row = self.table.current
        if row is None:
            return
        config, key, scope = self.control.config, row.setting.key, self.scope

        def check(value: Any) -> None:
            if config.get(key, scope) != row.value:
                raise Refusal(_("{key} has been changed elsewhere since, and stays as it is.", key=key))
            config.check(key, value, scope)

        def save(value: Any) -> None:
            shown = "…" if row.setting.is_secret else one_line(format_value(value), 60)
            description = _("{key} is now {value}", key=key, value=shown)
            self.app.save(lambda: config.set(key, value, scope), description)

        self.app.push_screen(SettingEditor(row, self._choices(row), check, save))

    def action_unset(self) -> None:
        if self.table.current:
            key = self.table.current.setting.key
            description = _("{key} is unset here", key=key)
            self.app.save(lambda: self.control.config.set(key, UNSET, self.scope), description)

    def action_test_alerts(self) -> None:
        self.app.tell(_("Sending a test…"))
        self.app.perform(partial(send_test, self.control, self.scope))

    def action_scope(self, step: int) -> None:
        self.action_show_scope(self._scope_index + step)

    def action_show_scope(self, index: int) -> None:
        self._scope_index = index
        self.reload()

    def action_open_editor(self) -> None:
        command = editor_command(self.control, self.scope)
        try:
            # An error that escaped from `suspend` would leave the panel suspended.
            with self.app.suspend(), self.app.reporting_refusals():
                subprocess.run(command, check=False)
        except SuspendNotSupported:
            self.app.warn(_("This terminal cannot run an editor. The file is {path}.", path=command[-1]))
        self.reload()

    def _choices(self, row: SettingRow) -> tuple[Any, ...]:
        if row.setting.key == "ui.theme":
            return tuple(self.app.theme_names)
        return row.setting.choices
