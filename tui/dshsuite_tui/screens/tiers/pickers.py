"""Choosing a route from the models that DSH offers."""

from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalGroup
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from dshsuite.contracts.models import ModelInfo, Route
from dshsuite.features.routing.edits import OWN_PROVIDER, info_of, parse_route
from dshsuite.features.routing.fit import DEEPSEEK_PROVIDERS
from dshsuite.features.routing.settings import EFFORTS, FOLLOW_SESSION
from dshsuite.i18n import _
from dshsuite.text import one_line, short_count
from dshsuite_tui.screens.dialogs import AskText

ValueT = TypeVar("ValueT")

Choice = tuple[ValueT, str, str]
"""A value, its name, and a remark."""

TYPED = Route("", "")
"""Stands for a route that the user will type."""


class Choose(ModalScreen[ValueT | None], Generic[ValueT]):
    """Asks for one of a list."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(None)", _("cancel")),
        Binding("j", "move(1)", show=False),
        Binding("k", "move(-1)", show=False),
    ]

    def __init__(self, question: str, choices: Sequence[Choice[ValueT]], current: object = None) -> None:
        super().__init__()
        self._question = question
        self._values = [value for value, _name, _remark in choices]
        width = max(Content(name).cell_length for _value, name, _remark in choices) + 2
        lines = (
            Content(one_line(name)).truncate(width, pad=True) + Content.styled(remark, "$foreground-muted")
            for _value, name, remark in choices
        )
        self._list = OptionList(*lines, compact=True)
        self._list.highlighted = self._values.index(current) if current in self._values else 0

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog"):
            yield Static(self._question, markup=False)
            yield self._list
            yield Static(_("enter to choose · esc to cancel"), classes="hint")

    def action_move(self, lines: int) -> None:
        self._list.highlighted = (self._list.highlighted or 0) + lines

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._values[event.option_index])


def model_choices(catalog: Sequence[ModelInfo], current: Route | None = None) -> list[Choice[Route]]:
    """DSH's models; the current one, even if it is not among them; and a way to type another."""
    choices = [
        (Route(info.provider, info.model), f"{info.provider}/{info.model}", _traits(info)) for info in catalog
    ]
    if current and current.provider and info_of(current, catalog) is None:
        choices.append((Route(*current.target), str(current), _("not listed by DSH")))
    return [*choices, (TYPED, _("Another…"), "" if catalog else _("start DSH once to list its models"))]


def own_choices(catalog: Sequence[ModelInfo], current: Route, *, may_follow: bool) -> list[Choice[Route]]:
    """Routes that each session completes from its own."""
    models = [info.model for info in catalog if info.provider in DEEPSEEK_PROVIDERS]
    if not current.provider and current.model != FOLLOW_SESSION:
        models.append(current.model)
    choices = [
        (Route(OWN_PROVIDER, model), model, _("on the session's DeepSeek provider"))
        for model in dict.fromkeys(models)
    ]
    if may_follow:
        choices.append((Route(OWN_PROVIDER, FOLLOW_SESSION), FOLLOW_SESSION, _("the session's own model")))
    return choices


async def complete_route(
    app: App[None], chosen: Route, catalog: Sequence[ModelInfo], effort: str | None = None
) -> Route | None:
    """Ask for what a choice of model leaves open. None if the user backs out."""
    if chosen == TYPED:
        typed = await app.push_screen_wait(
            AskText(_("Which route?"), placeholder=_("provider model [effort]"))
        )
        return parse_route(typed.split()) if typed else None
    info = info_of(chosen, catalog)
    efforts = [step for step in EFFORTS if info is None or step in info.efforts]
    if not efforts:
        return chosen
    choices: list[Choice[Route]] = [(chosen, _("default"), (info.default_effort or "") if info else "")]
    choices += [(Route(*chosen.target, step), step, "") for step in efforts]
    question = _("Which reasoning effort for {model}?", model=chosen.model)
    return await app.push_screen_wait(Choose(question, choices, Route(*chosen.target, effort)))


def _traits(info: ModelInfo) -> str:
    window = short_count(info.context_window) if info.context_window else ""
    return " · ".join(filter(None, (window, _("images") if info.takes_images else _("text only"))))
