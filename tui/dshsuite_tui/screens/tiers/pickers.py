"""Choosing a route from the models that DSH offers."""

from collections.abc import Sequence

from textual.app import App

from dshsuite.config.scope import DEFAULT
from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.contracts.models import ModelInfo, Route, Tier
from dshsuite.control import Control
from dshsuite.control.first_run import routes_in_history
from dshsuite.control.routes import chain_of
from dshsuite.features.routing.edits import OWN_PROVIDER, info_of, parse_route, save_chain
from dshsuite.features.routing.fit import DEEPSEEK_PROVIDERS, PRO_MODEL, STOCK_ROUTE
from dshsuite.features.routing.settings import EFFORTS, FOLLOW_SESSION
from dshsuite.i18n import _
from dshsuite.text import short_count
from dshsuite_tui.app import SuiteApp
from dshsuite_tui.screens.choose import Choice, Choose
from dshsuite_tui.screens.dialogs import AskText
from dshsuite_tui.widgets.marks import tier_label

TYPED = Route("", "")
"""Stands for a route that the user will type."""


def set_chain(app: SuiteApp, tier: Tier, chain: Sequence[Route]) -> bool:
    catalog = StoredCatalog(app.control.db).models()
    models = " → ".join(route.model for route in chain)
    description = _("{tier} is now {models}", tier=tier_label(tier).plain, models=models)
    return app.save(lambda: save_chain(app.control.config, DEFAULT, tier, chain, catalog), description)


async def pick_route(app: SuiteApp, tier: Tier, place: int) -> Route | None:
    """Ask for the route at `place` in a tier's chain, and save it. None if nothing was saved."""
    with app.reporting_refusals():
        if route := await _ask_route(app, tier, place):
            chain = chain_of(app.control, tier)  # It may have changed while the dialogs were open.
            return route if set_chain(app, tier, [*chain[:place], route, *chain[place + 1 :]]) else None
    return None


async def _ask_route(app: SuiteApp, tier: Tier, place: int) -> Route | None:
    catalog, chain = StoredCatalog(app.control.db).models(), chain_of(app.control, tier)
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
        choices = own_choices(catalog, chain[0], may_follow=tier == "strong") + choices
    else:
        question = _("Which model takes over when {model} fails?", model=chain[place - 1].model)
    chosen = await app.push_screen_wait(Choose(question, choices, old and Route(*old.target)))
    return await complete_route(app, chosen, catalog, old.effort if old else None) if chosen else None


def model_choices(control: Control, current: Route | None = None) -> list[Choice[Route]]:
    """DSH's models; the current one, even if it is not among them; and a way to type another.

    Until a DSH has run with the adapter, the models of past sessions and our defaults stand in for its list.
    """
    catalog = StoredCatalog(control.db).models()
    remarks = {Route(info.provider, info.model): _traits(info) for info in catalog}
    if not catalog:
        remarks = dict.fromkeys(routes_in_history(control), _("in your history"))
        for model in _default_models():
            remarks.setdefault(Route(DEEPSEEK_PROVIDERS[0], model), "")
    if current and current.provider:
        remarks.setdefault(Route(*current.target), _("not listed by DSH"))
    choices = [(route, str(route), remark) for route, remark in remarks.items()]
    return [*choices, (TYPED, _("Another…"), "" if catalog else _("start DSH once to list its models"))]


def own_choices(catalog: Sequence[ModelInfo], current: Route, *, may_follow: bool) -> list[Choice[Route]]:
    """Routes that each session completes from its own."""
    models = [info.model for info in catalog if info.provider in DEEPSEEK_PROVIDERS] or _default_models()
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


def _default_models() -> list[str]:
    return [STOCK_ROUTE.model, PRO_MODEL]


def _traits(info: ModelInfo) -> str:
    window = short_count(info.context_window) if info.context_window else ""
    return " · ".join(filter(None, (window, _("images") if info.takes_images else _("text only"))))
