"""Changes to tiers and subagent settings, checked against DSH's models. Commands and panel share them."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from dshsuite.config.scope import DEFAULT, Scope
from dshsuite.contracts.models import DEEPSEEK_PROVIDERS, FOLLOW_SESSION, ModelInfo, Route, Tier
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.routing.settings import (
    EFFORTS,
    Policy,
    Preference,
    RouteSettings,
    SubagentSettings,
    Task,
    TierSettings,
)
from dshsuite.i18n import _

if TYPE_CHECKING:
    from dshsuite.config.layered import Change, Config

ChoiceT = TypeVar("ChoiceT", bound=str)

OWN_PROVIDER = ""
"""As the provider of a tier's first route: the session's own."""


def parse_choice(text: str, choices: Sequence[ChoiceT]) -> ChoiceT:
    for choice in choices:
        if choice == text.strip().lower():
            return choice
    raise UsageError(_("{text} is not one of {choices}.", text=text, choices=", ".join(choices)))


def parse_route(words: Sequence[str]) -> Route:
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
    """A tier's routes as the user wrote them, before any session fills in what they leave open."""
    first = Route(settings.provider or OWN_PROVIDER, settings.model, settings.effort)
    return [first, *(Route(entry.provider, entry.model, entry.effort) for entry in settings.fallback)]


def model_label(route: Route) -> str:
    """The model of a route as written, in words for people."""
    return _("the session's own model") if route.follows_session else route.model


def describe_route(route: Route) -> str:
    """A route as written, with its provider and effort where it names them."""
    name = model_label(route)
    if route.provider:
        name = _("{model} on {provider}", model=name, provider=route.provider)
    return _("{model} at effort {effort}", model=name, effort=route.effort) if route.effort else name


def info_of(route: Route, catalog: Collection[ModelInfo]) -> ModelInfo | None:
    providers = (route.provider,) if route.provider else DEEPSEEK_PROVIDERS
    return next((info for info in catalog if info.provider in providers and info.model == route.model), None)


def check_route(route: Route, catalog: Collection[ModelInfo]) -> None:
    """An empty `catalog` means that DSH has not been seen yet, and anything goes."""
    if not catalog or route.follows_session:
        return
    providers = sorted({info.provider for info in catalog})
    provider = route.provider or DEEPSEEK_PROVIDERS[0]
    if route.provider and provider not in providers:
        raise Refusal(
            _(
                "DSH has no provider {provider}. It has {known}.",
                provider=provider,
                known=", ".join(providers),
            )
        )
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
    config: "Config[Any]", scope: Scope, tier: Tier, chain: Sequence[Route], catalog: Collection[ModelInfo]
) -> "Change":
    """Replace a tier's route and fallbacks. Routes that it had before are kept unchecked."""
    before = written_chain(config.section(TierSettings, scope).of(tier))
    for place, route in enumerate(chain):
        if route.target in (earlier.target for earlier in chain[:place]):
            raise Refusal(_("{route} is in the {tier} chain already.", route=route, tier=tier))
        if place and not route.provider:
            raise Refusal(_("A fallback needs a provider. Choose one for {model} first.", model=route.model))
        if route not in before:
            check_route(route, catalog)
    first, *fallback = map(_as_data, chain)
    key = f"tiers.{tier}"
    return config.set(key, first | ({"fallback": fallback} if fallback else {}), _layer(config, key, scope))


def save_policy(config: "Config[Any]", scope: Scope, policy: Policy) -> "Change":
    return config.set("subagents.policy", policy, _layer(config, "subagents.policy", scope))


def save_preference(
    config: "Config[Any]",
    scope: Scope,
    task: Task,
    target: Tier | Route | None,
    catalog: Collection[ModelInfo],
) -> "Change":
    """Prefer a tier or an exact route for a task; with None, nothing."""
    kept = [
        _preference_data(each) for each in config.section(SubagentSettings, scope).routes if each.task != task
    ]
    if isinstance(target, Route):
        check_route(target, catalog)
        kept.append({"task": task, **_as_data(target)})
    elif target:
        kept.append({"task": task, "tier": target})
    return config.set("subagents.routes", kept, _layer(config, "subagents.routes", scope))


def _as_data(route: Route) -> dict[str, Any]:
    fields = {"provider": route.provider, "model": route.model, "effort": route.effort}
    return {name: value for name, value in fields.items() if value}


def _preference_data(preference: Preference) -> dict[str, Any]:
    return preference.model_dump(exclude_none=True)


def _layer(config: "Config[Any]", key: str, scope: Scope) -> Scope:
    """For all sessions, unless a narrower layer decides the key and would hide the change."""
    return {"session": scope, "project": Scope(scope.project)}.get(config.source(key, scope), DEFAULT)
