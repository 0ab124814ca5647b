"""The part of the app that follows the `ui` settings and the theme files."""

import os
from collections.abc import Sequence

from textual.app import App
from textual.binding import Binding
from textual.filter import LineFilter
from textual.reactive import var
from textual.theme import Theme

from dshsuite.client import HomeControl
from dshsuite.client.preferences import preferences_stamp, read_preferences
from dshsuite.home.files import signature
from dshsuite.i18n import _
from dshsuite.text import printable
from dshsuite_tui.ascii import AsciiFilter
from dshsuite_tui.keymap import read_keymap
from dshsuite_tui.themes import load_themes, recall_themes, user_theme_files
from dshsuite_tui.typeahead import TypeaheadApp

CHECK_SECONDS = 1


class ThemedApp(TypeaheadApp):
    keymap: var[dict[str, str]] = var(dict)
    """The user's own keys, by the id of their action."""

    def __init__(self, control: HomeControl) -> None:
        self._ascii = AsciiFilter(enabled=False)
        # Only in ANSI mode does Textual drop colours, instead of turning them into greys.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.control = control
        self.preferences = read_preferences(control)
        self.theme_names: list[str] = []
        self._is_drawn = False
        self._seen: object = None
        self._complaints: list[str] = []

    def on_load(self) -> None:
        """Only what the first frame needs. The first check makes up for the rest."""
        home = self.control.home
        self._use_theme(recall_themes(home) or load_themes(home)[0])
        self._use_keys(thorough=False)
        self.stylesheet.set_variables(self.get_css_variables())
        self.stylesheet.apply(self)  # The first widgets inherit its colours.

    def on_ready(self) -> None:
        self._is_drawn = True

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse every style twice more for the theme that `on_load` has already set."""
        if self._is_drawn:
            super().refresh_css(animate)

    def on_mount(self) -> None:
        self.set_interval(CHECK_SECONDS, self.follow_preferences)

    def get_key_display(self, binding: Binding) -> str:
        return super().get_key_display(binding).replace("⏎", "enter")

    def key_of(self, id: str, usual: str) -> str:
        """For a hint: the user's first key for an action, or else `usual`."""
        keys = self.keymap.get(id)
        return self.get_key_display(Binding(keys.partition(",")[0], "")) if keys else usual

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, self._ascii] if self._ascii.enabled else filters

    def follow_preferences(self) -> None:
        home = self.control.home
        seen = (preferences_stamp(self.control), [signature(path) for path in user_theme_files(home.themes)])
        if seen == self._seen:
            return
        self._seen, self.preferences = seen, read_preferences(self.control)
        themes, complaints = load_themes(home)
        unknown = self._use_theme(themes)
        complaints = (complaints or unknown) + self._use_keys(thorough=True)
        for complaint in complaints:
            if complaint not in self._complaints:
                self.notify(printable(complaint), markup=False, severity="warning", timeout=10)
        self._complaints = complaints

    def _use_theme(self, themes: list[Theme]) -> list[str]:
        self.theme_names = sorted(theme.name for theme in themes)
        edited = [theme for theme in themes if self.available_themes.get(theme.name) != theme]
        for theme in edited:
            self.register_theme(theme)
        wanted, complaints = "terminal" if self.no_color else self.preferences.theme.lower(), []
        if wanted not in self.available_themes:
            known = ", ".join(self.theme_names)
            complaints = [_("There is no theme {name}. Choose from {known}.", name=wanted, known=known)]
            wanted = "dark"
        restyled = self.theme == wanted and (
            self.current_theme in edited or self._ascii.enabled != self.preferences.ascii
        )
        self._ascii.enabled, self.theme = self.preferences.ascii, wanted
        if restyled:
            self.mutate_reactive(App.theme)
        return complaints

    def _use_keys(self, *, thorough: bool) -> list[str]:
        keymap, complaints = read_keymap(self.preferences.keys, thorough=thorough)
        if keymap != self.keymap:
            self.keymap = keymap
            self.set_keymap(keymap)
        return complaints
