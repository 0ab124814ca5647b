"""Adding, pricing and testing providers. Calls that need DSH block until it has answered."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace
from pydantic import SecretStr

from dshsuite.client import HomeControl
from dshsuite.client.providers import known_providers, list_providers, unusable_routes, written_routes
from dshsuite.client.stand_in import hosts_or_stand_in
from dshsuite.contracts.hosts import ask_host
from dshsuite.contracts.models import Route
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.providers import rows
from dshsuite.features.providers.api import ProviderStatus
from dshsuite.features.providers.drafts import APIS, ProviderDraft, new_key_name, with_prices
from dshsuite.features.providers.keys import clean_key, offering
from dshsuite.features.providers.messages import (
    DiscoverModels,
    ListedModel,
    PrepareProvider,
    RefreshProviders,
    RouteTest,
    StoreKey,
    TryRoutes,
)
from dshsuite.features.routing.fit import STOCK_ROUTE, route_for
from dshsuite.features.routing.settings import RouteSettings
from dshsuite.i18n import _, ngettext

if TYPE_CHECKING:
    from dshsuite.config.layered import Change
    from dshsuite.pricing.settings import ModelPriceSettings


def offered_providers(control: HomeControl) -> list[str]:
    """DSH's own list, which takes a DSH the first time."""
    if offered := known_providers(control).offered:
        return offered
    with hosts_or_stand_in(control) as hosts:
        return ask_host(control, hosts[0].id, RefreshProviders()).offered


def check_draft(control: HomeControl, draft: ProviderDraft) -> ProviderDraft:
    """The draft under the name that DSH has for it. Call it before asking for a key, as it may refuse."""
    control.require_writable()
    known = known_providers(control)
    draft = replace(draft, name=known.id_of(draft.name))
    provider = known.by_id.get(draft.name)
    if provider and provider.settings_row != rows.PROVIDERS_ROW and (draft.url or not provider.key_name):
        raise Refusal(_("{name} is set up in DSH itself.", name=draft.name))
    if not (provider or draft.url or draft.name in offered_providers(control)):
        raise UsageError(_("That name is not on DSH's list of providers. Give its address too."))
    return draft


def add_provider(control: HomeControl, draft: ProviderDraft, key: SecretStr) -> ProviderStatus:
    """Add a provider to every profile, or change one. An empty key leaves the stored one as it is."""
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
    inherited = dict(bundled_configs(control))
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


def try_routes(
    control: HomeControl, provider: str | None = None, model: str | None = None
) -> list[RouteTest]:
    """Ask for one token on each route: those of one provider, or all. A provider with none gets one call."""
    with hosts_or_stand_in(control) as hosts:
        ask_host(control, hosts[0].id, RefreshProviders())
        provider = provider and known_providers(control).id_of(provider)
        routes = [Route(provider, model)] if provider and model else _routes_to_try(control, provider)
        unusable = unusable_routes(control, routes)
        tests = ask_host(
            control, hosts[0].id, TryRoutes([route for route in routes if route not in unusable])
        )
    return [*tests, *(RouteTest(*route.target, False, 0, reason) for route, reason in unusable.items())]


def save_prices(control: HomeControl, prices: "Sequence[ModelPriceSettings]") -> "Change":
    control.require_writable()
    saved = control.config.settings().prices.models
    return control.config.set("prices.models", with_prices(saved, prices, datetime.now(UTC).date()))


def _discover_and_store(
    control: HomeControl, draft: ProviderDraft, key_name: str, key: SecretStr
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


def _loaded(control: HomeControl, name: str, *, reload: bool) -> ProviderStatus:
    """A provider that has just been saved, once every running DSH has taken it in."""
    with hosts_or_stand_in(control) as hosts:
        for host in hosts:
            ask_host(control, host.id, RefreshProviders(reload))
    for status in list_providers(control):
        if status.id == name:
            return status
    raise Refusal(_("{name} is saved, but the running DSH has not loaded it. Restart DSH.", name=name))


def _routes_to_try(control: HomeControl, provider: str | None) -> list[Route]:
    known = known_providers(control)
    own = known.default or STOCK_ROUTE
    written = (
        RouteSettings(provider=route.provider or None, model=route.model) for route in written_routes(control)
    )
    routes = [own, *(route_for(settings, own) for settings in written)]
    routed = {route.provider for route in routes}
    for status in known.statuses():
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


def bundled_configs(control: HomeControl) -> Iterator[tuple[Path, Any]]:
    """By profile's patch file: the providers that its bundles configure."""
    from dshsuite.features.plugins.repair.layers import Profile  # Slow to import, and rarely needed.
    from dshsuite.features.plugins.repair.plan import Plan

    for name in rows.profile_names(control.home):
        profile = Profile(control.home, name, Plan())
        with suppress(ValueError):  # It has no manifest until it has run.
            bundled = [row for layer in profile.layers() if layer.bundle for row in layer.rows]
            yield profile.patch_file, rows.config_in(bundled, rows.PROVIDERS_ROW)
