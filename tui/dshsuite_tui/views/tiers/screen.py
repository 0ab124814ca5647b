"""The Tiers view: which model does which work, for all sessions."""

from typing import ClassVar

from textual import getters
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.widget import Widget

from dshsuite.config.scope import DEFAULT
from dshsuite.features.routing.api import MODES, Mode, describe_mode, switch_tier
from dshsuite.features.routing.api.chains import TierSettings, describe_route, list_warnings
from dshsuite.features.routing.api.quotes import price_of_switch
from dshsuite.i18n import _
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.guard.pane import GuardPane
from dshsuite_tui.views.providers.screen import ProvidersScreen
from dshsuite_tui.views.tiers.chains import ChainTable
from dshsuite_tui.views.tiers.events import EventPane
from dshsuite_tui.views.tiers.subagents import ChildTable, PreferenceTable
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.tabs import tabs
from dshsuite_tui.widgets.text import Text


class TiersScreen(SuiteScreen):
    """The routes, above four panes. On a small screen only the current pane is shown."""

    HELP = _("What you set here holds for every session that has no setting of its own.")
    AUTO_FOCUS = "ChainTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(
                mode[0],
                f"default_mode('{mode}')",
                _("make {mode} the default", mode=_(mode)),
                show=False,
                id=f"mode.{mode}",
            )
            for mode in MODES
        ),
        Binding("left_square_bracket", "turn(-1)", _("previous pane"), show=False, id="tab.previous"),
        Binding("right_square_bracket", "turn(1)", _("next pane"), id="tab.next"),
        Binding(
            "v", "providers", _("providers"), tooltip=_("providers and their keys"), id="tiers.providers"
        ),
        Binding("t", "try_command", _("try a command"), show=False, id="guard.try"),
        Binding("escape", "back", _("back to the routes"), show=False, id="back"),
    ]
    WRITING_ACTIONS = frozenset({"default_mode", "select", "edit", "add", "remove", "retry", "shift"})
    PANES_WITH_KEYS = (ChainTable,)

    chains = getters.query_one(ChainTable)
    panes = getters.query_one("#panes", Container)

    @property
    def _current_pane(self) -> int:
        return next(at for at, pane in enumerate(self.panes.children) if pane.has_class("-current"))

    @property
    def _default_mode(self) -> Mode:
        return self.control.config.section(TierSettings).mode

    def compose_body(self) -> ComposeResult:
        yield Text(id="mode")
        yield ChainTable()
        yield Text(id="pane-names")
        with Container(id="panes"):
            yield PreferenceTable().add_class("-current")
            yield ChildTable()
            yield EventPane()
            yield GuardPane()

    def reload(self) -> None:
        self.chains.reload()
        self.query_one("#mode", Text).show(self._mode_line())
        self.query_one(PreferenceTable).reload()
        self.query_one(ChildTable).reload()
        self.query_one(EventPane).reload()
        self.query_one(GuardPane).reload()
        self._show_pane_names()

    def obstacles(self) -> dict[str, str]:
        return self.chains.obstacles()

    def on_row_table_highlighted(self) -> None:
        self.show_keys()

    def on_descendant_focus(self) -> None:
        for pane in self.panes.children:
            if self.focused and pane in self.focused.ancestors_with_self:
                self._make_current(pane)

    def action_turn(self, steps: int) -> None:
        self.action_show_pane((self._current_pane + steps) % len(self.panes.children))

    def action_show_pane(self, place: int) -> None:
        pane = self.panes.children[place]
        self._make_current(pane)
        # An input would swallow the key that leads on to the next pane.
        inside = (each for each in (pane, *pane.query("*")) if each.can_focus)
        self.set_focus(next((each for each in inside if not each.check_consume_key("]", "]")), self.chains))

    def action_back(self) -> None:
        self.chains.focus()

    def action_providers(self) -> None:
        self.app.push_screen(ProvidersScreen())

    def action_try_command(self) -> None:
        guard = self.query_one(GuardPane)
        self._make_current(guard)
        guard.action_try()

    def action_default_mode(self, mode: Mode) -> None:
        before = self._default_mode
        if mode == before:
            self.app.tell(_("The default is {mode} already.", mode=_(mode)))
            return
        question = _(
            "Change the default from {before} to {mode}?\n"
            "Every session with no mode of its own then gets: {meaning}.",
            before=_(before),
            mode=_(mode),
            meaning=describe_mode(mode),
        )

        def change() -> None:
            self.app.save(
                lambda: switch_tier(self.control, DEFAULT, mode), _("The default is now {mode}", mode=_(mode))
            )

        price = price_of_switch(self.control, self.app.snapshot.sessions, DEFAULT, mode)
        self.app.confirm(f"{question}\n{price}".rstrip(), _("Change"), change)

    def _mode_line(self) -> Content:
        """Return the choice of default mode, with any warnings about the tiers below it."""
        default = self._default_mode
        modes = tabs({mode: _(mode) for mode in MODES}, default, "default_mode")
        line = Content.assemble((_("Default mode "), MUTED), modes, (f"\n{describe_mode(default)}", MUTED))
        unusable = {describe_route(row.link.route): row.unusable for row in self.chains.rows if row.unusable}
        warnings = [
            _("{route} is unusable: {reason}.", route=route, reason=why) for route, why in unusable.items()
        ]
        warnings = warnings or list_warnings(self.control)
        return Content("\n").join([line, *(Content.styled(text, "$text-warning") for text in warnings)])

    def _make_current(self, current: Widget) -> None:
        for pane in self.panes.children:
            pane.set_class(pane is current, "-current")
        self._show_pane_names()

    def _show_pane_names(self) -> None:
        names = (_("Subagent tiers"), _("Recent subagents"), _("Escalations"), _("Guard"))
        self.query_one("#pane-names", Text).show(
            tabs(dict(enumerate(names)), self._current_pane, "show_pane")
        )
