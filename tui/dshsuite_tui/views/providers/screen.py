"""The screen of DSH's providers and their models: keys, prices and test calls."""

import asyncio
from typing import ClassVar, NamedTuple

from textual import getters, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from dshsuite.client.providers import try_configured_routes
from dshsuite.config.ui import UiSettings
from dshsuite.contracts.models import Route
from dshsuite.features.providers.api import (
    DEEPSEEK,
    ProviderDraft,
    ProviderStatus,
    RouteTest,
    check_draft,
    key_label,
    list_providers,
    offered_providers,
    parse_price,
    price_labels,
    save_prices,
)
from dshsuite.i18n import _
from dshsuite.pricing.deepseek import PROVIDERS as DEEPSEEK_NAMES
from dshsuite.text import one_line
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.providers.form import ProviderForm
from dshsuite_tui.widgets.choose import Choice, Choose
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import Column, RowTable
from dshsuite_tui.widgets.text import Text, set_title

BY_ADDRESS = ""
"""The choice for a provider that is not on DSH's list."""


class ProviderRow(NamedTuple):
    provider: ProviderStatus
    test: RouteTest | None
    """One of this provider's test calls: a failed one, if there is any."""


class ModelRow(NamedTuple):
    route: Route
    price: str
    test: RouteTest | None


def _outcome(test: RouteTest | None) -> Content:
    if test is None:
        return Content.styled(_("not tested"), MUTED)
    return Content.styled(one_line(test.outcome(), 400), "$text-success" if test.ok else "$text-error")


def _state(row: ProviderRow) -> Content:
    problem = row.provider.problem
    return Content.styled(f"✕ {one_line(problem)}", "$text-warning") if problem else _outcome(row.test)


_PROVIDER_COLUMNS: list[Column[ProviderRow]] = [
    Column(_("provider"), lambda row: one_line(row.provider.id), 18, grow=1),
    Column(_("key"), lambda row: key_label(row.provider.key), 20),
    Column(_("models"), lambda row: str(len(row.provider.models)), 6, right=True),
    Column(_("state"), _state, 20, grow=3),
]
_MODEL_COLUMNS: list[Column[ModelRow]] = [
    Column(_("model"), lambda row: one_line(row.route.model), 24, grow=1),
    Column(_("in / out, per 1M"), lambda row: row.price, 18),
    Column(_("result"), lambda row: _outcome(row.test), 20, grow=3),
]


class ProvidersScreen(SuiteScreen):
    HELP = _("A provider is added to every profile of DSH. Its key is stored by DSH, never by dshsuite.")
    AUTO_FOCUS = "#providers"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("plus", "add", _("add"), tooltip=_("add a provider"), id="providers.add"),
        Binding("e", "edit_key", _("key"), tooltip=_("store another key"), id="providers.key"),
        Binding("dollar_sign", "price", _("price"), tooltip=_("set the price"), id="providers.price"),
        Binding("t", "test", _("test"), tooltip=_("ask for one token"), id="providers.test"),
        Binding(
            "T", "test_all", _("test all"), tooltip=_("ask each route for one token"), id="providers.test-all"
        ),
        Binding("escape", "dismiss", _("back"), id="back"),
    ]
    WRITING_ACTIONS = frozenset({"add", "edit_key", "price", "test", "test_all"})

    providers: getters.query_one[RowTable[ProviderRow]] = getters.query_one("#providers", RowTable)
    models: getters.query_one[RowTable[ModelRow]] = getters.query_one("#models", RowTable)

    def __init__(self) -> None:
        super().__init__()
        self._tests: dict[Route, RouteTest] = {}

    def compose_body(self) -> ComposeResult:
        yield RowTable(_PROVIDER_COLUMNS, lambda row: row.provider.id, id="providers", classes="pane")
        yield RowTable(_MODEL_COLUMNS, lambda row: row.route, id="models", classes="pane")
        yield Text(id="failure")

    def on_mount(self) -> None:
        set_title(self.providers, _("Providers"))

    def reload(self) -> None:
        tests = sorted(self._tests.values(), key=lambda test: not test.ok)
        worst = {test.provider: test for test in tests}
        self.providers.show([ProviderRow(each, worst.get(each.id)) for each in list_providers(self.control)])
        self._show_models()

    @on(RowTable.Highlighted)
    def follow_cursor(self) -> None:
        with self.app.reporting_refusals():
            self._show_models()

    @on(RowTable.Selected, "#providers")
    def enter_models(self) -> None:
        self.models.focus()

    @work(exclusive=True, group="dialogs")
    async def action_add(self) -> None:
        with self.app.reporting_refusals():
            offered = await asyncio.to_thread(offered_providers, self.control)
            choices: list[Choice[str]] = [(BY_ADDRESS, _("Another…"), _("by its address and API"))]
            choices.append((DEEPSEEK, DEEPSEEK, "DeepSeek"))
            choices += [(name, name, "") for name in offered if name not in DEEPSEEK_NAMES]
            name = await self.app.push_screen_wait(Choose(_("Which provider?"), choices))
            if name is not None:
                self.app.push_screen(ProviderForm(name), self._show_added)

    def action_edit_key(self) -> None:
        if row := self.providers.current:
            check_draft(self.control, ProviderDraft(row.provider.id))
            self.app.push_screen(ProviderForm(row.provider.id), self._show_added)

    def action_price(self) -> None:
        target = self._target()
        if target is None:
            return
        (provider, model), currency = target, self.control.config.section(UiSettings).currency
        name = one_line(model or provider)

        def save(text: str) -> None:
            price = parse_price(provider, model, text, currency)
            self.app.save(lambda: save_prices(self.control, [price]), _("{name} has a new price", name=name))

        question = _("What do a million tokens of {name} cost, in {currency}?", name=name, currency=currency)
        self.app.ask(question, save, placeholder=_("input output [cache read [cache write]]"))

    def action_test(self) -> None:
        if target := self._target():
            self._test(*target)

    def action_test_all(self) -> None:
        self._test(None, None)

    def _target(self) -> tuple[str, str | None] | None:
        """Return the provider under the cursor, and its model if the models have the focus."""
        row, model = self.providers.current, self.models.current if self.models.has_focus else None
        return (row.provider.id, model.route.model if model else None) if row else None

    @work(exclusive=True, group="tests")
    async def _test(self, provider: str | None, model: str | None) -> None:
        self.app.tell(_("Asking DSH…"))
        with self.app.reporting_refusals():
            tests = await asyncio.to_thread(try_configured_routes, self.control, provider, model)
            self._tests |= {Route(test.provider, test.model): test for test in tests}
            self.app.clear_notifications()
            self.app.tell(_("{ok} of {total} answered.", ok=sum(test.ok for test in tests), total=len(tests)))
            self.reload()

    def _show_added(self, added: ProviderStatus | None) -> None:
        if added:
            self._tests = {route: test for route, test in self._tests.items() if route.provider != added.id}
            self.reload()
            self.providers.point_at(added.id)

    def _show_models(self) -> None:
        row = self.providers.current
        if row is None:
            return
        provider = row.provider
        tested = (route for route in self._tests if route.provider == provider.id)
        listed = (Route(provider.id, model) for model in provider.models)
        prices = price_labels(self.control, [*listed, *tested])
        set_title(self.models, _("Models of {name}", name=one_line(provider.id)))
        rows = [ModelRow(route, price, self._tests.get(route)) for route, price in prices.items()]
        if provider.problem:
            self.models.show(rows, _("DSH lists them once it has the key."))
        else:
            self.models.show(rows, _("start DSH once to list its models"))
        model = self.models.current
        test = model.test if model and self.models.has_focus else row.test
        self.query_one("#failure", Text).show(_outcome(test) if test and not test.ok else "")
