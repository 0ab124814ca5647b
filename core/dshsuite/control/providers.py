"""Providers, as the panel and the CLI list, add and test them. Calls that need DSH block until it answers."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from pydantic import SecretStr

from dshsuite.config.scope import DEFAULT, Scope
from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.contracts.models import Route
from dshsuite.control import Control
from dshsuite.control.hosts import ask_host, running_hosts
from dshsuite.control.stand_in import hosts_or_stand_in
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.providers import rows
from dshsuite.features.providers.api import KnownProviders, read_providers
from dshsuite.features.providers.drafts import APIS, ProviderDraft, new_key_name, with_prices
from dshsuite.features.providers.keys import clean_key, offering
from dshsuite.features.providers.messages import (
    DiscoverModels,
    KeyState,
    ListedModel,
    PrepareProvider,
    RefreshProviders,
    RouteTest,
    StoreKey,
    TryRoutes,
)
from dshsuite.features.routing.edits import written_chain
from dshsuite.features.routing.fit import STOCK_ROUTE, chain_for
from dshsuite.features.routing.settings import FOLLOW_SESSION, TIERS
from dshsuite.i18n import _, ngettext
from dshsuite.pricing.money import format_money
from dshsuite.pricing.prices import Prices, VendorLists

if TYPE_CHECKING:
    from dshsuite.config.layered import Change
    from dshsuite.pricing.settings import ModelPriceSettings

_vendor_lists: VendorLists = {}
"""Kept between refreshes of the panel, as a provider may have hundreds of models to look up."""


class ProviderStatus(Struct, frozen=True):
    id: str
    has_key: bool | None
    """None for a provider that names no key."""
    key: KeyState
    key_name: str | None
    models: list[str]
    problem: str | None
    """Why it cannot be used."""


def known_providers(control: Control) -> KnownProviders:
    profiles = {host.profile for host in running_hosts(control) if host.engine_pid}
    return read_providers(control.home, control.db, profiles)


def list_providers(control: Control) -> list[ProviderStatus]:
    """As the running DSH has them, or else as the next one will. It starts no process."""
    known, catalog = known_providers(control), StoredCatalog(control.db).models()
    saved = rows.saved_providers(control.home)
    statuses = []
    for name, provider in sorted(known.by_id.items()):
        models = [info.model for info in catalog if info.provider == name] or rows.model_ids(
            saved.get(name, {})
        )
        has_key = None if provider.key == "unknown" else provider.key != "missing"
        problem = known.why_unusable(name)
        statuses.append(ProviderStatus(name, has_key, provider.key, provider.key_name, models, problem))
    return statuses


def offered_providers(control: Control) -> list[str]:
    """DSH's own list, which takes a DSH the first time."""
    if offered := known_providers(control).offered:
        return offered
    with hosts_or_stand_in(control) as hosts:
        return ask_host(control, hosts[0].id, RefreshProviders()).offered


def unusable_routes(control: Control, routes: Iterable[Route]) -> dict[Route, str]:
    """The reason, for each route as written in the settings that lacks its provider or its key."""
    named = [route for route in routes if route.provider or route.model.lower() != FOLLOW_SESSION]
    if not named:
        return {}
    known = known_providers(control)
    return {route: reason for route in named if (reason := known.why_unusable(route.provider))}


def written_routes(control: Control) -> list[Route]:
    """Every route in `config.yaml`: of tiers, fallbacks and subagents, in any project."""
    routes: list[Route] = []
    for scope in _scopes(control):
        settings = control.config.settings(scope)
        routes += (route for tier in TIERS for route in written_chain(settings.tiers.of(tier)))
        routes += (
            Route(each.provider, each.model)
            for each in settings.subagents.routes
            if each.provider and each.model
        )
    return list(dict.fromkeys(Route(*route.target) for route in routes))


def check_draft(control: Control, draft: ProviderDraft) -> None:
    """Refuse a provider that cannot be added, before its key is asked for."""
    control.require_writable()
    provider = known_providers(control).by_id.get(draft.name)
    if provider and provider.settings_row != rows.PROVIDERS_ROW and (draft.url or not provider.key_name):
        raise Refusal(_("{name} is set up in DSH itself.", name=draft.name))
    if not (provider or draft.url or draft.name in offered_providers(control)):
        raise UsageError(_("That name is not on DSH's list of providers. Give its address too."))


def add_provider(control: Control, draft: ProviderDraft, key: SecretStr) -> ProviderStatus:
    """Add a provider to every profile, or change one. An empty key leaves the stored one as it is."""
    key = clean_key(key)
    check_draft(control, draft)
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
    inherited = dict(_bundled_configs(control))
    if has_row:
        rows.edited_files(control.home, draft.name, changes, inherited)  # Refuses before the key is stored.
    if models := _discover_and_store(control, draft, key_name, key):
        changes["models"] = msgspec.to_builtins(models)
    if has_row:
        rows.save_provider(control.home, draft.name, changes, inherited)
    return _loaded(control, draft.name, reload=has_row)


def describe_added(provider: ProviderStatus) -> str:
    if provider.problem:
        return _("{name} is saved, but cannot be used: {reason}.", name=provider.id, reason=provider.problem)
    count = len(provider.models)
    return ngettext(
        "{name} is saved, with {count} model.",
        "{name} is saved, with {count} models.",
        count,
        name=provider.id,
    )


def try_routes(control: Control, provider: str | None = None, model: str | None = None) -> list[RouteTest]:
    """Ask for one token on each route: those of one provider, or all. A provider with none gets one call."""
    with hosts_or_stand_in(control) as hosts:
        ask_host(control, hosts[0].id, RefreshProviders())
        routes = [Route(provider, model)] if provider and model else _routes_to_try(control, provider)
        unusable = unusable_routes(control, routes)
        tests = ask_host(
            control, hosts[0].id, TryRoutes([route for route in routes if route not in unusable])
        )
    return [*tests, *(RouteTest(*route.target, False, 0, reason) for route, reason in unusable.items())]


def save_prices(control: Control, prices: "Sequence[ModelPriceSettings]") -> "Change":
    control.require_writable()
    saved = control.config.settings().prices.models
    return control.config.set("prices.models", with_prices(saved, prices, datetime.now(UTC).date()))


def price_labels(control: Control, routes: Sequence[Route]) -> dict[Route, str]:
    """What a million input and output tokens cost on each route now, like `$0.15 / $0.60`."""
    settings, now = control.config.settings(), time.time()
    prices = Prices(settings.prices, settings.ui.currency, _vendor_lists)
    labels = {}
    for route in routes:
        rates = prices.rates(route.provider or STOCK_ROUTE.provider, route.model, now)
        amounts = (rates.input, rates.output) if rates else (None,)
        labels[route] = " / ".join(format_money(amount, prices.currency) for amount in amounts)
    return labels


def _discover_and_store(
    control: Control, draft: ProviderDraft, key_name: str, key: SecretStr
) -> list[ListedModel]:
    """Store the key, and return the models at the draft's address, if it has one."""
    with hosts_or_stand_in(control) as hosts, offering(key) as ticket:
        discover = (
            DiscoverModels(draft.url, draft.api, key_name, ticket) if draft.api and not draft.models else None
        )
        store = StoreKey(key_name, ticket) if ticket else None
        try:
            models = ask_host(control, hosts[0].id, PrepareProvider(discover, store))
        except Refusal as refusal:
            raise Refusal(_("Nothing was saved: {reason}", reason=refusal)) from None
        for host in hosts[1:]:  # They share the store, but would notice the key only a moment later.
            ask_host(control, host.id, PrepareProvider(None, store))
    return models or [ListedModel(model) for model in draft.models]


def _loaded(control: Control, name: str, *, reload: bool) -> ProviderStatus:
    """A provider that has just been saved, once every running DSH has taken it in."""
    with hosts_or_stand_in(control) as hosts:
        for host in hosts:
            ask_host(control, host.id, RefreshProviders(reload))
    for status in list_providers(control):
        if status.id == name:
            return status
    raise Refusal(_("{name} is saved, but the running DSH has not loaded it. Restart DSH.", name=name))


def _routes_to_try(control: Control, provider: str | None) -> list[Route]:
    known = known_providers(control)
    own = known.default or STOCK_ROUTE
    tiers = (control.config.settings(scope).tiers.of(tier) for scope in _scopes(control) for tier in TIERS)
    routes = [own, *(route for tier in tiers for route in chain_for(tier, own))]
    routes += (
        route for route in written_routes(control) if route.provider and route.model.lower() != FOLLOW_SESSION
    )
    routed = {route.provider for route in routes}
    for status in list_providers(control):
        if status.id not in routed and (status.id == provider or (status.models and not status.problem)):
            routes.append(Route(status.id, next(iter(status.models), "")))
    routes = [Route(*route.target) for route in routes if provider in (None, route.provider)]
    if not routes:
        raise Refusal(
            _(
                "DSH has no provider {provider}. It has {known}.",
                provider=provider,
                known=", ".join(known.by_id),
            )
        )
    return list(dict.fromkeys(routes))


def _scopes(control: Control) -> list[Scope]:
    file = control.config.file(None)
    file.refresh()
    return [DEFAULT, *(Scope(str(folder)) for folder in file.layers.projects)]


def _bundled_configs(control: Control) -> Iterator[tuple[Path, Any]]:
    """By profile's patch file: the providers that its bundles configure."""
    from dshsuite.features.plugins.repair.layers import Profile  # Slow to import, and rarely needed.
    from dshsuite.features.plugins.repair.plan import Plan

    for name in rows.profile_names(control.home):
        profile = Profile(control.home, name, Plan())
        with suppress(ValueError):  # It has no manifest until it has run.
            bundled = [row for layer in profile.layers() if layer.bundle for row in layer.rows]
            yield profile.patch_file, rows.config_in(bundled, rows.PROVIDERS_ROW)
