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
    """Applies the theme, ASCII mode and the user's keys, and again whenever their files change."""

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
        self._last_stamps: object = None
        self._problems: list[str] = []

    def on_load(self) -> None:
        """Apply the cached themes and the keys unchecked. `follow_preferences` soon does it in full."""
        home = self.control.home
        self._use_theme(recall_themes(home) or load_themes(home)[0])
        self._use_keys(check_ids=False)
        self.stylesheet.set_variables(self.get_css_variables())
        self.stylesheet.apply(self)  # The first widgets inherit its colours.

    def on_ready(self) -> None:
        self._is_drawn = True

    def refresh_css(self, animate: bool = True) -> None:
        """Skip this until the first frame, as `on_load` has set the theme. That saves 15% of the start."""
        if self._is_drawn:
            super().refresh_css(animate)

    def on_mount(self) -> None:
        self.set_interval(CHECK_SECONDS, self.follow_preferences)

    def get_key_display(self, binding: Binding) -> str:
        return super().get_key_display(binding).replace("⏎", "enter")

    def key_of(self, id: str, usual: str) -> str:
        """Return the user's first key for an action, or else `usual`, to show in a hint."""
        keys = self.keymap.get(id)
        return self.get_key_display(Binding(keys.partition(",")[0], "")) if keys else usual

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, self._ascii] if self._ascii.enabled else filters

    def follow_preferences(self) -> None:
        """Apply the `ui` settings and the theme files if they have changed, and report new problems."""
        home = self.control.home
        stamps = (
            preferences_stamp(self.control),
            [signature(path) for path in user_theme_files(home.themes)],
        )
        if stamps == self._last_stamps:
            return
        self._last_stamps = stamps
        self.preferences = read_preferences(self.control)
        themes, broken_files = load_themes(home)
        unknown_theme = self._use_theme(themes)
        problems = (broken_files or unknown_theme) + self._use_keys(check_ids=True)
        for problem in problems:
            if problem not in self._problems:
                self.notify(printable(problem), markup=False, severity="warning", timeout=10)
        self._problems = problems

    def _use_theme(self, themes: list[Theme]) -> list[str]:
        """Register the themes and switch to the chosen one. Return a message if it does not exist."""
        self.theme_names = sorted(theme.name for theme in themes)
        edited = [theme for theme in themes if self.available_themes.get(theme.name) != theme]
        for theme in edited:
            self.register_theme(theme)
        wanted = "terminal" if self.no_color else self.preferences.theme.lower()
        problems = []
        if wanted not in self.available_themes:
            known = ", ".join(self.theme_names)
            problems = [_("There is no theme {name}. Choose from {known}.", name=wanted, known=known)]
            wanted = "dark"
        needs_redraw = self.theme == wanted and (
            self.current_theme in edited or self._ascii.enabled != self.preferences.ascii
        )
        self._ascii.enabled = self.preferences.ascii
        self.theme = wanted
        if needs_redraw:
            self.mutate_reactive(App.theme)
        return problems

    def _use_keys(self, *, check_ids: bool) -> list[str]:
        keymap, problems = read_keymap(self.preferences.keys, check_ids=check_ids)
        if keymap != self.keymap:
            self.keymap = keymap
            self.set_keymap(keymap)
        return problems
