"""Turn a tier's settings into a route that can take a given request."""

from typing import get_args

from dshsuite.contracts.agent import Situation
from dshsuite.contracts.models import ModelInfo, Route
from dshsuite.features.routing.settings import Effort, RouteSettings
from dshsuite.i18n import Phrase, phrase

DEEPSEEK_PROVIDERS = ("deepseek-official", "deepseek-account")
STOCK_MODELS = ("deepseek-flash", "deepseek-v4-flash")
"""DSH's default model, under both of its names."""

# DSH's defaults for when it compacts a context.
COMPACTION_RATIO = 0.8
COMPACTION_HEADROOM = 65_536

_LADDER: tuple[str, ...] = get_args(Effort)


def is_stock(route: Route) -> bool:
    return route.provider in DEEPSEEK_PROVIDERS and route.model in STOCK_MODELS


def route_for(settings: RouteSettings, origin: Route) -> Route:
    """What the settings leave open comes from the session's own route."""
    own = origin.provider if origin.provider in DEEPSEEK_PROVIDERS else DEEPSEEK_PROVIDERS[0]
    route = Route(settings.provider or own, settings.model)
    same_model = route.target == origin.target or (is_stock(route) and is_stock(origin))
    return Route(*route.target, settings.effort or (origin.effort if same_model else None))


def supported_effort(effort: str | None, info: ModelInfo) -> str | None:
    """The effort itself, else the model's next higher one, else its highest."""
    if effort is None or effort in info.efforts:
        return effort
    higher = _LADDER[_LADDER.index(effort) :] if effort in _LADDER else ()
    highest = info.efforts[-1] if info.efforts else None
    return next((step for step in higher if step in info.efforts), highest)


def why_unfit(route: Route, info: ModelInfo | None, situation: Situation) -> Phrase | None:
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
    if info.context_window is None:
        return float("inf")
    by_ratio = info.context_window * COMPACTION_RATIO
    by_headroom = info.context_window - (info.max_output or 0) - COMPACTION_HEADROOM
    return min(by_ratio, by_headroom) if by_headroom > 0 else by_ratio
