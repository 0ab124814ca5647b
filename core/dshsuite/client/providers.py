"""Providers, and the routes that depend on them, as the panel and the CLI show them."""

import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from dshsuite.client import HomeControl
from dshsuite.config.scope import DEFAULT, Scope
from dshsuite.contracts.hosts import running_hosts
from dshsuite.contracts.models import Route
from dshsuite.features.providers.api import KnownProviders, ProviderStatus, read_providers
from dshsuite.features.routing.edits import written_chain
from dshsuite.features.routing.fit import STOCK_ROUTE
from dshsuite.features.routing.preferences import exact_route
from dshsuite.features.routing.settings import FOLLOW_SESSION, TIERS
from dshsuite.pricing.money import format_money
from dshsuite.pricing.prices import Prices, VendorLists

if TYPE_CHECKING:
    pass

_vendor_lists: VendorLists = {}
"""Kept between refreshes of the panel, as a provider may have hundreds of models to look up."""


def known_providers(control: HomeControl) -> KnownProviders:
    """As the running DSH has them, or else as the next one will. It starts no process."""
    profiles = {host.profile for host in running_hosts(control) if host.engine_pid}
    return read_providers(control.home, control.db, profiles)


def list_providers(control: HomeControl) -> list[ProviderStatus]:
    return known_providers(control).statuses()


def unusable_routes(control: HomeControl, routes: Iterable[Route]) -> dict[Route, str]:
    """The reason, for each route as written in the settings that lacks its provider, key or model."""
    named = [route for route in routes if route.provider or route.model.lower() != FOLLOW_SESSION]
    if not named:
        return {}
    known = known_providers(control)
    reasons = {}
    for route in named:
        model = None if route.model.lower() == FOLLOW_SESSION else route.model
        if reason := known.why_unusable(route.provider, model):
            reasons[route] = reason
    return reasons


def written_routes(control: HomeControl) -> list[Route]:
    """Every route in `config.yaml`: of tiers, fallbacks and subagents, in any project."""
    file = control.config.file(None)
    file.refresh()
    routes: list[Route] = []
    for scope in (DEFAULT, *(Scope(str(folder)) for folder in file.layers.projects)):
        settings = control.config.settings(scope)
        routes += (route for tier in TIERS for route in written_chain(settings.tiers.of(tier)))
        routes += filter(None, map(exact_route, settings.subagents.routes))
    return list(dict.fromkeys(Route(*route.target) for route in routes))


def price_labels(control: HomeControl, routes: Sequence[Route]) -> dict[Route, str]:
    """What a million input and output tokens cost on each route now, like `$0.15 / $0.60`."""
    settings, now = control.config.settings(), time.time()
    prices = Prices(settings.prices, settings.ui.currency, _vendor_lists)
    labels = {}
    for route in routes:
        rates = prices.rates(route.provider or STOCK_ROUTE.provider, route.model, now)
        amounts = (rates.input, rates.output) if rates else (None,)
        labels[route] = " / ".join(format_money(amount, prices.currency) for amount in amounts)
    return labels
