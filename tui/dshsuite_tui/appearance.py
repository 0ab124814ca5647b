"""The part of the app that follows the `ui` settings and the theme files."""

import os
from collections.abc import Sequence

from textual.app import App
from textual.filter import LineFilter

from dshsuite.control import Control
from dshsuite.control.preferences import preferences_stamp, read_preferences
from dshsuite.home.files import signature
from dshsuite.i18n import _
from dshsuite.text import printable
from dshsuite_tui.ascii import AsciiFilter
from dshsuite_tui.keymap import read_keymap
from dshsuite_tui.themes import load_themes, user_theme_files
from dshsuite_tui.typeahead import TypeaheadApp

CHECK_SECONDS = 1


class ThemedApp(TypeaheadApp):
    def __init__(self, control: Control) -> None:
        self._ascii = AsciiFilter(enabled=False)
        # Only in ANSI mode does Textual drop colours, instead of turning them into greys.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.control = control
        self.preferences = read_preferences(control)
        self.theme_names: list[str] = []
        self.keymap: dict[str, str] = {}
        self._seen: object = None
        self._complaints: list[str] = []

    def on_load(self) -> None:
        self.follow_preferences(starting=True)

    def on_mount(self) -> None:
        self.set_interval(CHECK_SECONDS, self.follow_preferences)

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, self._ascii] if self._ascii.enabled else filters

    def follow_preferences(self, *, starting: bool = False) -> None:
        folder = self.control.home.themes
        seen = (preferences_stamp(self.control), [signature(path) for path in user_theme_files(folder)])
        if seen == self._seen:
            return
        preferences = self.preferences = read_preferences(self.control)
        self._seen = None if starting and preferences.keys else seen
        themes, complaints = load_themes(folder)
        self.theme_names = sorted({theme.name for theme in themes})
        edited = [theme for theme in themes if self.available_themes.get(theme.name) != theme]
        for theme in edited:
            self.register_theme(theme)
        wanted = "terminal" if self.no_color else preferences.theme.lower()
        if wanted not in self.available_themes:
            known = ", ".join(self.theme_names)
            complaints = complaints or [
                _("There is no theme {name}. Choose from {known}.", name=wanted, known=known)
            ]
            wanted = "dark"
        restyled = self.theme == wanted and (
            self.current_theme in edited or self._ascii.enabled != preferences.ascii
        )
        self._ascii.enabled, self.theme = preferences.ascii, wanted
        if restyled:
            self.mutate_reactive(App.theme)
        keymap, ignored = read_keymap(preferences.keys, thorough=not starting)
        if keymap != self.keymap:
            self.keymap = keymap
            self.set_keymap(keymap)
        complaints += ignored
        for complaint in complaints:
            if complaint not in self._complaints:
                self.notify(printable(complaint), markup=False, severity="warning", timeout=10)
        self._complaints = complaints
