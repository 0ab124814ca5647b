"""What the command palette offers: every view's actions, the themes, and the session's slash commands."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple, cast

from rich.cells import cell_len
from textual.binding import Binding
from textual.command import CommandPalette, Hit, Hits, Provider
from textual.content import Content
from textual.dom import DOMNode
from textual.widget import Widget

from dshsuite.contracts.declarations import CommandSpec
from dshsuite.contracts.session import Session, title_of
from dshsuite.errors import Refusal
from dshsuite.features.steering.api import slash_commands
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.keymap import bindings_of, meaning_of
from dshsuite_tui.views import TABS, View
from dshsuite_tui.widgets.key_bar import action_name
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import RowTable

LEAD_WIDTH = 12
LABEL_MATCH_SCORE = 0.1
"""The score of an entry whose key or note matches, but whose name does not."""


class PaletteEntry(NamedTuple):
    name: str
    label: Content
    run: Callable[[], object]
    is_usable: bool = True


def _label(lead: str, text: str, note: str = "") -> Content:
    """Return a line of the palette. `lead` is the key or slash command that does the same."""
    return Content.assemble(
        Content.styled(f"{lead} ", "b $text-primary").extend_right(max(0, LEAD_WIDTH - cell_len(lead))),
        (text, "not bold"),
        (f"  {note}", f"not bold {MUTED}"),
    )


class EntryProvider(Provider):
    """Base class for the sources of the palette. A subclass gives `entries`."""

    RANK = 1
    """Before anything is typed, the source with the highest rank is listed first."""
    WEIGHT = 1.0
    """Scales how well an entry matches what is typed."""

    @property
    def _suite_app(self) -> BaseApp:
        return cast(BaseApp, self.app)

    def entries(self) -> Iterator[PaletteEntry]:
        raise NotImplementedError

    async def discover(self) -> Hits:
        for entry in self.entries():
            yield Hit(self.RANK * entry.is_usable, entry.label, entry.run, entry.name)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for entry in self.entries():
            is_in_label = query.casefold() in entry.label.plain.casefold()
            score = matcher.match(entry.name) or (LABEL_MATCH_SCORE if is_in_label else 0)
            if score:
                yield Hit(self.WEIGHT * score, entry.label, entry.run, entry.name)


class ActionProvider(EntryProvider):
    """Base class for the sources that list key bindings."""

    def _key_of(self, binding: Binding) -> str:
        usual = binding.with_key(binding.key.partition(",")[0])
        return self._suite_app.key_of(str(binding.id), self.app.get_key_display(usual))

    async def _run(self, action: str, node: DOMNode) -> None:
        if isinstance(node, Widget) and node.can_focus and not node.has_focus_within:
            node.screen.set_focus(node)
        await self.app.run_action(action, node)


class CurrentViewActions(ActionProvider):
    """The actions of the view and of all its panes. One that cannot be used now says why."""

    RANK = 3

    def entries(self) -> Iterator[PaletteEntry]:
        obstacles = cast(SuiteScreen, self.screen).all_obstacles()
        found = {each.binding.id: (each.node, each.binding) for each in self.screen.active_bindings.values()}
        for pane in self.screen.focus_chain:
            for binding in type(pane).BINDINGS:
                if isinstance(binding, Binding) and pane.check_action(binding.action, ()):
                    found.setdefault(binding.id, (pane, binding))
        for id, (node, binding) in sorted(found.items(), key=lambda each: each[1][1] in RowTable.BINDINGS):
            if id and id != "palette" and not id.startswith("row."):
                name, obstacle = meaning_of(binding), obstacles.get(action_name(binding.action), "")
                label = _label(self._key_of(binding), name, obstacle)
                run = partial(self._run, binding.action, node)
                yield PaletteEntry(name, label.stylize(MUTED) if obstacle else label, run, not obstacle)


class OtherViewActions(ActionProvider):
    """The actions of the other views. Choosing one opens its view, and runs it there."""

    RANK = -1
    WEIGHT = 0.5

    def entries(self) -> Iterator[PaletteEntry]:
        offered = {_identity(active.binding) for active in self.screen.active_bindings.values()}
        for view in TABS:
            screen = view.screen_class()
            if type(self.screen) is screen:
                continue
            for owner in (screen, *screen.PANES_WITH_KEYS):
                for binding in bindings_of(owner):
                    is_generic = binding.id == "back" or binding in RowTable.BINDINGS
                    if not is_generic and _identity(binding) not in offered:
                        name = meaning_of(binding)
                        label = _label(self._key_of(binding), name, view.title)
                        yield PaletteEntry(
                            name, label, partial(self._open_and_run, view, owner, binding.action)
                        )

    async def _open_and_run(self, view: View, owner: type[Widget], action: str) -> None:
        await self.app.switch_mode(view.name)
        self._suite_app.action_open_view(view.name)
        screen = self.app.screen
        node = screen if isinstance(screen, owner) else screen.query_one(owner)
        screen.call_later(self._run, action, node)  # Later, when the view has read its data.


def _identity(binding: Binding) -> tuple[str | None, str]:
    """Return what identifies an action. The id is not enough, as similar actions of views share one."""
    return binding.id, meaning_of(binding)


class ThemeChoices(EntryProvider):
    def entries(self) -> Iterator[PaletteEntry]:
        for name in self._suite_app.theme_names:
            text, note = _("theme: {name}", name=name), _("in use") if name == self.app.theme else ""
            yield PaletteEntry(text, _label("", text, note), partial(self._choose, name))

    def _choose(self, name: str) -> None:
        app = self._suite_app
        description = _("{key} is now {value}", key="ui.theme", value=name)
        app.save(lambda: app.control.config.set("ui.theme", name), description)


class SlashCommands(EntryProvider):
    """The slash commands of the selected session, which its engine lists."""

    RANK = 2
    _session: Session | None = None
    _commands: tuple[CommandSpec, ...] = ()

    async def startup(self) -> None:
        self._session = self._suite_app.selected_session
        if self._session:
            with suppress(Refusal):  # A closed session has none, and neither has a read-only panel.
                self._commands = tuple(
                    await asyncio.to_thread(slash_commands, self._suite_app.control, self._session)
                )

    def entries(self) -> Iterator[PaletteEntry]:
        for command in self._commands:
            name = f"/{command.name}"
            yield PaletteEntry(name, _label(name, _(command.description)), partial(self._choose, command))

    async def search(self, query: str) -> Hits:
        name, _space, arguments = query.partition(" ")
        known = any(name.lower() == f"/{command.name}" for command in self._commands)
        if self._session and known and arguments:
            note = _("run in {title}", title=title_of(self._session, 40))
            yield Hit(
                1_000,
                _label(one_line(query), note),
                partial(self._suite_app.send, self._session, query),
                query,
            )
        else:
            async for hit in super().search(query):
                yield hit

    def _choose(self, command: CommandSpec) -> None:
        session = self._session
        assert session

        def run(arguments: str) -> None:
            self._suite_app.send(session, f"/{command.name} {arguments}")

        question = _("/{name} in {title}", name=command.name, title=title_of(session, 40))
        if command.hint:
            self._suite_app.ask(question, run, placeholder=_(command.hint))
        else:
            self._suite_app.confirm(f"{question}?", _("Run"), lambda: run(""))


class Palette(CommandPalette):
    def __init__(self, session: Session | None) -> None:
        placeholder = _("An action")
        if session and session.live:
            placeholder = _("An action, or a slash command for {title}", title=title_of(session, 36))
        super().__init__(
            [CurrentViewActions, OtherViewActions, SlashCommands, ThemeChoices], placeholder=placeholder
        )
