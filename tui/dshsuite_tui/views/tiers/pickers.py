"""The dialogs that choose a route from the models that DSH offers."""

from collections.abc import Mapping, Sequence

from dshsuite.client import HomeControl
from dshsuite.client.first_run import routes_in_history
from dshsuite.contracts.models import (
    DEEPSEEK_PROVIDERS,
    FOLLOW_SESSION,
    PRO_MODEL,
    STOCK_ROUTE,
    ModelInfo,
    Route,
    Tier,
)
from dshsuite.features.providers.api import list_providers, price_labels, unusable_routes
from dshsuite.features.routing.api.chains import (
    EFFORTS,
    OWN_PROVIDER,
    chain_of,
    default_effort,
    info_of,
    list_models,
    model_label,
    parse_route,
    set_chain,
)
from dshsuite.i18n import _
from dshsuite.text import short_count
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.widgets.choose import Choice, Choose
from dshsuite_tui.widgets.dialogs import AskText
from dshsuite_tui.widgets.marks import tier_label

TYPED = Route("", "")
"""Stands for a route that the user will type."""
SESSIONS_OWN = Route(OWN_PROVIDER, FOLLOW_SESSION)
DEEPSEEK_MODELS = (STOCK_ROUTE.model, PRO_MODEL)


def route_name(route: Route) -> str:
    return str(route) if route.provider else model_label(route)


def save_chain(app: BaseApp, tier: Tier, chain: Sequence[Route]) -> bool:
    """Save a tier's chain, with undo. Return whether it was saved."""
    models = " → ".join(map(model_label, chain))
    description = _("{tier} is now {models}", tier=tier_label(tier).plain, models=models)
    return app.save(lambda: set_chain(app.control, tier, chain), description)


async def pick_route(app: BaseApp, tier: Tier, place: int) -> Route | None:
    """Ask for the route at `place` in a tier's chain, and save it. Return it; None if it was not saved."""
    with app.reporting_refusals():
        route = await _ask_route(app, tier, place)
        if route:
            chain = chain_of(app.control, tier)  # It may have changed while the dialogs were open.
            return route if save_chain(app, tier, [*chain[:place], route, *chain[place + 1 :]]) else None
    return None


async def _ask_route(app: BaseApp, tier: Tier, place: int) -> Route | None:
    chain = chain_of(app.control, tier)
    old = chain[place] if place < len(chain) else None
    taken = {
        (route.provider or provider, route.model)
        for route in chain
        for provider in DEEPSEEK_PROVIDERS
        if route is not old
    }
    choices = [each for each in model_choices(app.control, old) if each[0].target not in taken]
    if place == 0:
        question = _("Which model is the {tier} tier?", tier=tier_label(tier).plain)
        choices = _own_choices(app.control, chain[0]) + choices
    else:
        question = _("Which model takes over when {model} fails?", model=model_label(chain[place - 1]))
    question += "\n" + _("Prices are for a million tokens in / out, at this hour.")
    chosen = await app.push_screen_wait(Choose(question, choices, old and Route(*old.target)))
    if chosen is None:
        return None
    effort = old.effort if old else None
    if chosen == SESSIONS_OWN and old and old.target != chosen.target:
        effort = default_effort(tier)
    return await complete_route(app, chosen, effort)


def model_choices(control: HomeControl, current: Route | None = None) -> list[Choice[Route]]:
    """Return DSH's models, the current one even if DSH does not list it, and a way to type another.

    Until a DSH has run with the adapter, the models come from past sessions and DSH's files.
    """
    catalog = list_models(control)
    remarks = {Route(info.provider, info.model): _traits(info) for info in catalog}
    if not catalog:
        remarks = dict.fromkeys(routes_in_history(control), _("in your history"))
        saved = (Route(each.id, model) for each in list_providers(control) for model in each.models)
        for route in (*saved, *(Route(STOCK_ROUTE.provider, model) for model in DEEPSEEK_MODELS)):
            remarks.setdefault(route, "")
    if current and current.provider:
        remarks.setdefault(Route(*current.target), _("not listed by DSH"))
    another = (TYPED, _("Another…"), "" if catalog else _("start DSH once to list its models"))
    return [*_priced_choices(control, remarks), another]


def _own_choices(control: HomeControl, current: Route) -> list[Choice[Route]]:
    """Return the choices that name no provider, and so use each session's own."""
    catalog = list_models(control)
    models = [info.model for info in catalog if info.provider in DEEPSEEK_PROVIDERS] or [*DEEPSEEK_MODELS]
    if not current.provider and not current.follows_session:
        models.append(current.model)
    routes = [Route(OWN_PROVIDER, model) for model in models]
    remarks = {route: _traits(info_of(route, catalog)) for route in routes}
    return [(SESSIONS_OWN, model_label(SESSIONS_OWN), _("the default")), *_priced_choices(control, remarks)]


def _priced_choices(control: HomeControl, remarks: Mapping[Route, str]) -> list[Choice[Route]]:
    """Return a choice for each route, with its price and either its remark or why it cannot be used."""
    prices, unusable = price_labels(control, list(remarks)), unusable_routes(control, remarks)
    choices = []
    for route, remark in remarks.items():
        last = f"✕ {unusable[route]}" if route in unusable else remark
        choices.append((route, route_name(route), " · ".join(filter(None, (prices[route], last)))))
    return choices


async def complete_route(app: BaseApp, chosen: Route, effort: str | None = None) -> Route | None:
    """Ask for the effort of a chosen model, or for a typed route. Return None if the user cancels."""
    if chosen == TYPED:
        dialog = AskText(_("Which route?"), placeholder=_("provider model [effort]"))
        typed = await app.push_screen_wait(dialog)
        return parse_route(typed.split()) if typed else None
    info = info_of(chosen, list_models(app.control))
    efforts = [step for step in EFFORTS if info is None or step in info.efforts]
    if not efforts:
        return chosen
    choices: list[Choice[Route]] = [(chosen, _("default"), (info.default_effort or "") if info else "")]
    choices += [(Route(*chosen.target, step), step, "") for step in efforts]
    question = _("Which reasoning effort for {model}?", model=model_label(chosen))
    return await app.push_screen_wait(Choose(question, choices, Route(*chosen.target, effort)))


def _traits(info: ModelInfo | None) -> str:
    """Return a model's context size and whether it takes images, in words."""
    if info is None:
        return ""
    window = short_count(info.context_window) if info.context_window else ""
    return " · ".join(filter(None, (window, _("images") if info.takes_images else _("text only"))))
