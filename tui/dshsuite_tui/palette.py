"""What the command palette offers: the keys of the view, and the selected session's slash commands."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

from textual.command import CommandPalette, Hit, Hits, Provider
from textual.content import Content

from dshsuite.contracts.declarations import CommandSpec
from dshsuite.control.sessions import Session
from dshsuite.control.steering import slash_commands
from dshsuite.errors import Refusal
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.screens.dialogs import AskText
from dshsuite_tui.widgets.session_table import title_of

if TYPE_CHECKING:
    from dshsuite_tui.app import SuiteApp

NAME_WIDTH = 12


class Entry(NamedTuple):
    name: str
    note: str
    run: Callable[[], object]

    @property
    def label(self) -> Content:
        return Content.assemble(self.name.ljust(NAME_WIDTH), (f"  {self.note}", "not bold $foreground-muted"))


class Entries(Provider):
    RANK = 0
    """Before anything is typed, the highest comes first."""

    def entries(self) -> Iterator[Entry]:
        raise NotImplementedError

    async def discover(self) -> Hits:
        for entry in self.entries():
            yield Hit(self.RANK, entry.label, entry.run, entry.name)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for entry in self.entries():
            if score := matcher.match(entry.name) or float(query.casefold() in entry.note.casefold()) / 10:
                yield Hit(score, entry.label, entry.run, entry.name)


class Keys(Entries):
    def entries(self) -> Iterator[Entry]:
        active = self.screen.active_bindings.values()
        for node, binding, enabled, _tooltip in {each.binding.id: each for each in active}.values():
            if binding.id and enabled and not binding.id.startswith("row."):
                run = partial(self.app.run_action, binding.action, node)
                yield Entry(binding.tooltip or binding.description, self.app.get_key_display(binding), run)


class SlashCommands(Entries):
    RANK = 1
    _session: Session | None = None
    _commands: tuple[CommandSpec, ...] = ()

    @property
    def _panel(self) -> "SuiteApp":
        return cast("SuiteApp", self.app)

    async def startup(self) -> None:
        self._session = self._panel.selected_session
        if self._session:
            with suppress(Refusal):  # A closed session has none, and neither has a read-only panel.
                self._commands = tuple(
                    await asyncio.to_thread(slash_commands, self._panel.control, self._session)
                )

    def entries(self) -> Iterator[Entry]:
        for command in self._commands if self._session else ():
            yield Entry(f"/{command.name}", _(command.description), partial(self._choose, command))

    async def search(self, query: str) -> Hits:
        name, _space, arguments = query.partition(" ")
        known = any(name.lower() == f"/{command.name}" for command in self._commands)
        if self._session and known and arguments:
            note = _("run in {title}", title=one_line(title_of(self._session), 40))
            typed = Entry(one_line(query), note, partial(self._panel.send, self._session, query))
            yield Hit(1_000, typed.label, typed.run, query)
        else:
            async for hit in super().search(query):
                yield hit

    def _choose(self, command: CommandSpec) -> None:
        session = self._session
        assert session

        def run(arguments: str | None) -> None:
            if arguments is not None:
                self._panel.send(session, f"/{command.name} {arguments}")

        question = _("/{name} in {title}", name=command.name, title=one_line(title_of(session), 40))
        if command.hint:
            self.app.push_screen(AskText(question, placeholder=command.hint), run)
        else:
            self._panel.confirm(f"{question}?", _("Run"), lambda: run(""))


class Palette(CommandPalette):
    def __init__(self, session: Session | None) -> None:
        placeholder = _("An action")
        if session and session.live:
            placeholder = _(
                "An action, or a slash command for {title}", title=one_line(title_of(session), 36)
            )
        super().__init__([Keys, SlashCommands], placeholder=placeholder)
