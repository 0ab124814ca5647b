"""Listing, adding, removing, pricing and testing providers. Calls that need DSH wait for its answer."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from pydantic import SecretStr

from dshsuite.config.scope import Change
from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_host, hosts_with_engine
from dshsuite.contracts.models import STOCK_ROUTE, Route
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.providers import rows
from dshsuite.features.providers.drafts import (
    APIS,
    DEEPSEEK,
    ProviderDraft,
    new_key_name,
    parse_draft,
    parse_price,
    with_prices,
)
from dshsuite.features.providers.keys import LONGEST_KEY, clean_key, serving_key
from dshsuite.features.providers.known import KnownProviders, ProviderStatus, read_providers
from dshsuite.features.providers.messages import (
    Api,
    DiscoverModels,
    KeyState,
    ListedModel,
    PrepareProvider,
    RefreshProviders,
    RemoveKey,
    RouteTest,
    StoreKey,
    TryRoutes,
)
from dshsuite.features.providers.rows import config_in, profile_names
from dshsuite.features.providers.temporary_dsh import hosts_or_temporary_dsh
from dshsuite.i18n import _, ngettext
from dshsuite.pricing.money import format_money
from dshsuite.pricing.prices import VendorLists
from dshsuite.pricing.settings import ModelPriceSettings, PriceSettings, prices_in

__all__ = [
    "APIS",
    "DEEPSEEK",
    "LONGEST_KEY",
    "Api",
    "ProviderDraft",
    "ProviderStatus",
    "RouteTest",
    "config_in",
    "parse_draft",
    "parse_price",
    "profile_names",
]

RoutesFor = Callable[[Route], Iterable[Route]]
"""Gives the configured routes, as they apply to a session on the given route."""

_vendor_lists: VendorLists = {}
"""Kept between refreshes of the panel, as a provider may have hundreds of models to look up."""


def known_providers(control: Control) -> KnownProviders:
    """Return the providers that the running DSH has, or else that the next one will have."""
    profiles = {host.profile for host in hosts_with_engine(control)}
    return read_providers(control.home, control.db, profiles)


def list_providers(control: Control) -> list[ProviderStatus]:
    """Return each provider with the state of its key and its models, by name."""
    return known_providers(control).statuses()


def key_label(key: KeyState) -> str:
    """Return where a provider's key comes from, in words for people."""
    labels = {"stored": _("stored"), "environment": _("from the environment"), "missing": _("not set")}
    return labels.get(key, "-")


def unusable_routes(control: Control, routes: Iterable[Route]) -> dict[Route, str]:
    """Return the reason for each route, as written in the settings, that lacks its provider, key or model."""
    named = [route for route in routes if route.provider or not route.follows_session]
    if not named:
        return {}
    known = known_providers(control)
    reasons = {
        route: known.why_unusable(route.provider, None if route.follows_session else route.model)
        for route in named
    }
    return {route: reason for route, reason in reasons.items() if reason}


def price_labels(control: Control, routes: Sequence[Route]) -> dict[Route, str]:
    """Return what a million input and output tokens cost on each route now, like `$0.15 / $0.60`."""
    prices, now = prices_in(control.config, _vendor_lists), time.time()
    labels = {}
    for route in routes:
        rates = prices.rates(route.provider or DEEPSEEK, route.model, now)
        amounts = (rates.input, rates.output) if rates else (None,)
        labels[route] = " / ".join(format_money(amount, prices.currency) for amount in amounts)
    return labels


def offered_providers(control: Control) -> list[str]:
    """Return the providers on DSH's own list. The first call may have to start a DSH."""
    offered = known_providers(control).offered
    if offered:
        return offered
    with hosts_or_temporary_dsh(control) as hosts:
        return ask_host(control, hosts[0].id, RefreshProviders()).offered


def check_draft(control: Control, draft: ProviderDraft) -> ProviderDraft:
    """Return the draft under DSH's name for its provider, or refuse it. Call it before asking for a key."""
    control.require_writable()
    known = known_providers(control)
    draft = replace(draft, name=known.id_of(draft.name))
    provider = known.by_id.get(draft.name)
    if provider and provider.settings_row != rows.PROVIDERS_ROW and (draft.url or not provider.key_name):
        raise Refusal(_("{name} is set up in DSH itself.", name=draft.name))
    if not (provider or draft.url or draft.name in offered_providers(control)):
        raise UsageError(_("That name is not on DSH's list of providers. Give its address too."))
    return draft


def save_provider(
    control: Control, draft: ProviderDraft, key: SecretStr, inherited: Mapping[Path, Any]
) -> ProviderStatus:
    """Add a provider to every profile, or change one. An empty key leaves the stored one as it is.

    `inherited` holds, by each profile's patch file, the providers that the profile's bundles configure.
    """
    key, draft = clean_key(key), check_draft(control, draft)
    providers = known_providers(control).by_id
    provider = providers.pop(draft.name, None)
    key_name = provider.key_name if provider else None
    key_name = key_name or new_key_name(draft.name, [other.key_name for other in providers.values()])
    changes: dict[str, Any] = {}
    if draft.url:
        saved = rows.saved_providers(control.home).get(draft.name, {})
        draft = replace(draft, api=draft.api or saved.get("api") or APIS[0])
        changes = {"api": draft.api, "baseURL": draft.url}
    if key or provider is None:
        changes["apiKeyEnv"] = key_name
    has_row = provider is None or provider.settings_row == rows.PROVIDERS_ROW
    if has_row:
        rows.edited_files(control.home, draft.name, changes, inherited)  # Refuses before the key is stored.
    models = _discover_and_store(control, draft, key_name, key)
    if models:
        changes["models"] = msgspec.to_builtins(models)
    if has_row:
        rows.save_provider(control.home, draft.name, changes, inherited)
    return _reload_hosts(control, draft.name, reload=has_row)


def remove_provider(control: Control, typed: str) -> tuple[str, bool]:
    """Remove a provider from every profile. Returns its id, and whether its stored key was deleted too.

    As on DSH's settings page, a key under a name of the user's own choosing stays. So does a shared one.
    """
    control.require_writable()
    known = known_providers(control)
    name, others = known.id_of(typed), known.by_id
    provider = others.pop(name, None)
    if name not in rows.saved_providers(control.home):
        if provider:
            raise Refusal(_("{name} is set up in DSH itself.", name=name))
        raise Refusal(
            _("DSH has no provider {provider}. It has {known}.", provider=name, known=", ".join(others))
        )
    own_key = new_key_name(name, [other.key_name for other in others.values()])
    has_own_key = provider is not None and (provider.key, provider.key_name) == ("stored", own_key)
    with hosts_or_temporary_dsh(control) as hosts:
        rows.remove_provider(control.home, name)
        for host in hosts:
            if has_own_key:
                ask_host(control, host.id, RemoveKey(own_key))
            ask_host(control, host.id, RefreshProviders(reload=True))
    return name, has_own_key


def describe_added(provider: ProviderStatus) -> str:
    """Return a sentence that says whether a provider that was just saved can be used."""
    if provider.problem:
        return _("{name} is saved, but cannot be used: {reason}.", name=provider.id, reason=provider.problem)
    count = len(provider.models)
    return ngettext(
        "{name} is saved, with {count} model.",
        "{name} is saved, with {count} models.",
        count,
        name=provider.id,
    )


def try_routes(
    control: Control, routes_for: RoutesFor, provider: str | None, model: str | None
) -> list[RouteTest]:
    """Ask for one token on one model, on the routes of one provider, or on all routes."""
    with hosts_or_temporary_dsh(control) as hosts:
        ask_host(control, hosts[0].id, RefreshProviders())
        provider = provider and known_providers(control).id_of(provider)
        routes = (
            [Route(provider, model)] if provider and model else _routes_to_try(control, routes_for, provider)
        )
        unusable = unusable_routes(control, routes)
        usable = [route for route in routes if route not in unusable]
        tests = ask_host(control, hosts[0].id, TryRoutes(usable))
    return [*tests, *(RouteTest(*route.target, False, 0, reason) for route, reason in unusable.items())]


def save_prices(control: Control, prices: Sequence[ModelPriceSettings]) -> Change:
    """Put `prices` in force, in place of earlier ones for the same models."""
    control.require_writable()
    saved = control.config.section(PriceSettings).models
    return control.config.set("prices.models", with_prices(saved, prices, datetime.now(UTC).date()))


def _discover_and_store(
    control: Control, draft: ProviderDraft, key_name: str, key: SecretStr
) -> list[ListedModel]:
    """Store the key, and return the models at the draft's address, if it has one."""
    with hosts_or_temporary_dsh(control) as hosts, serving_key(key) as ticket:
        discover = None
        if draft.api and not draft.models:
            discover = DiscoverModels(draft.url, draft.api, key_name, ticket)
        store = StoreKey(key_name, ticket) if ticket else None
        try:
            models = ask_host(control, hosts[0].id, PrepareProvider(discover, store))
        except Refusal as refusal:
            raise Refusal(_("Nothing was saved: {reason}", reason=refusal)) from None
        for host in hosts[1:]:  # They share the store, but would notice the key only a moment later.
            ask_host(control, host.id, PrepareProvider(None, store))
    return models or [ListedModel(model) for model in draft.models]


def _reload_hosts(control: Control, name: str, *, reload: bool) -> ProviderStatus:
    """Have every running DSH take in a provider that was just saved, and return its status."""
    with hosts_or_temporary_dsh(control) as hosts:
        for host in hosts:
            ask_host(control, host.id, RefreshProviders(reload))
    for status in list_providers(control):
        if status.id == name:
            return status
    raise Refusal(_("{name} is saved, but the running DSH has not loaded it. Restart DSH.", name=name))


def _routes_to_try(control: Control, routes_for: RoutesFor, provider: str | None) -> list[Route]:
    """Return DSH's default route, the configured ones, and one model of each provider that has none."""
    known = known_providers(control)
    own = known.default or STOCK_ROUTE
    routes = [own, *routes_for(own)]
    routed = {route.provider for route in routes}
    for status in known.statuses():
        if status.id not in routed and (status.id == provider or (status.models and not status.problem)):
            routes.append(Route(status.id, next(iter(status.models), "")))
    routes = [Route(*route.target) for route in routes if provider in (None, route.provider)]
    if not routes:
        names = ", ".join(known.by_id)
        raise Refusal(_("DSH has no provider {provider}. It has {known}.", provider=provider, known=names))
    return list(dict.fromkeys(routes))
