"""Changes to tiers and subagent settings, checked against DSH's models. Commands and panel share them."""

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from dshsuite.config.layered import Config
from dshsuite.config.scope import DEFAULT, Change, Scope
from dshsuite.contracts.models import DEEPSEEK_PROVIDERS, FOLLOW_SESSION, ModelInfo, Route, Tier
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.routing.settings import (
    EFFORTS,
    Policy,
    RouteSettings,
    TierSettings,
)
from dshsuite.i18n import _

ChoiceT = TypeVar("ChoiceT", bound=str)

OWN_PROVIDER = ""
"""As the provider of a tier's first route: the session's own."""


def parse_choice(text: str, choices: Sequence[ChoiceT]) -> ChoiceT:
    """Return the choice that `text` names, whatever its letter case, or refuse it."""
    for choice in choices:
        if choice == text.strip().lower():
            return choice
    raise UsageError(_("{text} is not one of {choices}.", text=text, choices=", ".join(choices)))


def parse_route(words: Sequence[str]) -> Route:
    """Parse `PROVIDER MODEL [EFFORT]` or `follow-session [EFFORT]`."""
    match words:
        case [model] if model.lower() == FOLLOW_SESSION:
            return Route(OWN_PROVIDER, FOLLOW_SESSION)
        case [model, effort] if model.lower() == FOLLOW_SESSION:
            return Route(OWN_PROVIDER, FOLLOW_SESSION, parse_choice(effort, EFFORTS))
        case [provider, model]:
            return Route(provider, model)
        case [provider, model, effort]:
            return Route(provider, model, parse_choice(effort, EFFORTS))
    raise UsageError(_("Usage: a route is PROVIDER MODEL [EFFORT]."))


def written_chain(settings: RouteSettings) -> list[Route]:
    """Return a tier's routes as the user wrote them, before a session fills in what they leave open."""
    first = Route(settings.provider or OWN_PROVIDER, settings.model, settings.effort)
    return [first, *(Route(entry.provider, entry.model, entry.effort) for entry in settings.fallback)]


def model_label(route: Route) -> str:
    """Return the model of a written route, in words for people."""
    return _("the session's own model") if route.follows_session else route.model


def describe_route(route: Route) -> str:
    """Return a written route in words, with its provider and effort where it names them."""
    name = model_label(route)
    if route.provider:
        name = _("{model} on {provider}", model=name, provider=route.provider)
    return _("{model} at effort {effort}", model=name, effort=route.effort) if route.effort else name


def info_of(route: Route, catalog: Collection[ModelInfo]) -> ModelInfo | None:
    """Return what DSH lists about a written route's model; None if it is not listed."""
    providers = (route.provider,) if route.provider else DEEPSEEK_PROVIDERS
    return next((info for info in catalog if info.provider in providers and info.model == route.model), None)


def check_route(route: Route, catalog: Collection[ModelInfo]) -> None:
    """Refuse a route that DSH does not offer. An empty `catalog` means that DSH has not run yet."""
    if not catalog or route.follows_session:
        return
    providers = sorted({info.provider for info in catalog})
    provider = route.provider or DEEPSEEK_PROVIDERS[0]
    if route.provider and provider not in providers:
        known = ", ".join(providers)
        raise Refusal(_("DSH has no provider {provider}. It has {known}.", provider=provider, known=known))
    info = info_of(route, catalog)
    if info is None and provider not in DEEPSEEK_PROVIDERS:  # DeepSeek serves models that it does not list.
        known = ", ".join(info.model for info in catalog if info.provider == provider)
        raise Refusal(
            _(
                "{provider} has no model {model}. It has {known}.",
                provider=provider,
                model=route.model,
                known=known,
            )
        )
    if info and route.effort and not info.efforts:
        raise Refusal(_("{model} takes no effort setting.", model=route.model))


def save_chain(
    config: Config[Any], scope: Scope, tier: Tier, chain: Sequence[Route], catalog: Collection[ModelInfo]
) -> Change:
    """Replace a tier's route and fallbacks. Routes that it had before are kept unchecked."""
    before = written_chain(config.section(TierSettings, scope).of(tier))
    for place, route in enumerate(chain):
        if route.target in (earlier.target for earlier in chain[:place]):
            raise Refusal(_("{route} is in the {tier} chain already.", route=route, tier=tier))
        if place and not route.provider:
            raise Refusal(
                _("A fallback needs a provider. Choose one for {model} first.", model=model_label(route))
            )
        if route not in before:
            check_route(route, catalog)
    first, *fallback = map(route_fields, chain)
    key = f"tiers.{tier}"
    return config.set(
        key, first | ({"fallback": fallback} if fallback else {}), _deciding_layer(config, key, scope)
    )


def save_policy(config: Config[Any], scope: Scope, policy: Policy) -> Change:
    return config.set("subagents.policy", policy, _deciding_layer(config, "subagents.policy", scope))


def route_fields(route: Route) -> dict[str, Any]:
    """Return a route as it is saved in the settings."""
    fields = {"provider": route.provider, "model": route.model, "effort": route.effort}
    return {name: value for name, value in fields.items() if value}


def _deciding_layer(config: Config[Any], key: str, scope: Scope) -> Scope:
    """Return where to save `key`: for all sessions, unless a narrower layer would hide the change."""
    return {"session": scope, "project": Scope(scope.project)}.get(config.source(key, scope), DEFAULT)
