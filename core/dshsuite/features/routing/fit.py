"""Turns a tier's settings into routes, and says whether a route can take a request."""

from dshsuite.contracts.agent import Situation
from dshsuite.contracts.models import DEEPSEEK_PROVIDERS, STOCK_MODELS, ModelInfo, Route
from dshsuite.features.routing.settings import EFFORTS, RouteSettings
from dshsuite.i18n import Phrase, phrase

# DSH's defaults for when it compacts a context.
COMPACTION_RATIO = 0.8
COMPACTION_HEADROOM = 65_536

EFFORT_STEPS = ("medium", "high", "max")
"""The steps by which the cheap tier's effort goes up."""

_RANKS: dict[str | None, int] = {effort: rank for rank, effort in enumerate(EFFORTS)}


def is_stock(route: Route) -> bool:
    """Return whether a route is DSH's default model at DeepSeek."""
    return route.provider in DEEPSEEK_PROVIDERS and route.model in STOCK_MODELS


def providers_of(settings: RouteSettings) -> tuple[str, ...]:
    """Return the providers whose sessions a tier serves without the user choosing it."""
    return (settings.provider,) if settings.provider else DEEPSEEK_PROVIDERS


def route_for(settings: RouteSettings, origin: Route) -> Route:
    """Return a tier's first route. What its settings leave open comes from the session's `origin`."""
    if settings.follows_session:
        return Route(settings.provider or origin.provider, origin.model, settings.effort or origin.effort)
    own = origin.provider if origin.provider in DEEPSEEK_PROVIDERS else DEEPSEEK_PROVIDERS[0]
    route = Route(settings.provider or own, settings.model)
    same_model = route.target == origin.target or (is_stock(route) and is_stock(origin))
    return Route(*route.target, settings.effort or (origin.effort if same_model else None))


def chain_for(settings: RouteSettings, origin: Route) -> tuple[Route, ...]:
    """Return a tier's route and then its fallbacks."""
    fallbacks = (Route(entry.provider, entry.model, entry.effort) for entry in settings.fallback)
    return one_per_model(route_for(settings, origin), *fallbacks)


def one_per_model(*routes: Route) -> tuple[Route, ...]:
    """Return the first of the routes to each model, in order."""
    first: dict[tuple[str, str], Route] = {}
    for route in routes:
        first.setdefault(route.target, route)
    return tuple(first.values())


def with_effort(route: Route) -> str:
    """Return a route's name, followed by its effort if it has one."""
    return f"{route} {route.effort}" if route.effort else str(route)


def is_above(effort: str | None, other: str | None) -> bool:
    """Return whether `effort` is higher than `other`. None is the lowest."""
    return _RANKS.get(effort, -1) > _RANKS.get(other, -1)


def next_effort(effort: str | None, info: ModelInfo) -> str | None:
    """Return the next higher effort that the model declares; None at the top."""
    current = effort or info.default_effort
    return next((step for step in EFFORT_STEPS if step in info.efforts and is_above(step, current)), None)


def supported_effort(effort: str | None, info: ModelInfo) -> str | None:
    """Return `effort` if the model has it, else the model's next higher one, else its highest."""
    if effort is None or effort in info.efforts:
        return effort
    higher = EFFORTS[_RANKS.get(effort, len(EFFORTS)) :]
    highest = info.efforts[-1] if info.efforts else None
    return next((step for step in higher if step in info.efforts), highest)


def why_unfit(route: Route, info: ModelInfo | None, situation: Situation) -> Phrase | None:
    """Return why a route cannot take the request; None if it can."""
    if info is None:
        return phrase("DSH cannot serve {route}", route=route)
    if situation.has_images and not info.takes_images:
        return phrase("{model} cannot take the images in this context", model=route.model)
    # A model that has the context already may compact it as it would without us.
    has_context = situation.last is None or situation.last.target == route.target
    if not has_context and situation.context_tokens >= _compacts_at(info):
        return phrase("{model} would have to compact this context", model=route.model)
    return None


def _compacts_at(info: ModelInfo) -> float:
    """Return the size of context at which DSH would compact it on this model."""
    if info.context_window is None:
        return float("inf")
    by_ratio = info.context_window * COMPACTION_RATIO
    by_headroom = info.context_window - (info.max_output or 0) - COMPACTION_HEADROOM
    return min(by_ratio, by_headroom) if by_headroom > 0 else by_ratio
