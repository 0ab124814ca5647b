"""Each tier's chain of routes: showing it with its health, and changing it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from dshsuite.config.scope import DEFAULT, Change, Scope
from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_host, hosts_with_engine, live_sessions
from dshsuite.contracts.models import DEEPSEEK_PROVIDERS, STOCK_MODELS, STOCK_ROUTE, ModelInfo, Route, Tier
from dshsuite.contracts.questions import Decision
from dshsuite.contracts.session import Session
from dshsuite.features.routing.edits import (
    OWN_PROVIDER,
    describe_route,
    info_of,
    model_label,
    parse_choice,
    parse_route,
    save_chain,
    written_chain,
)
from dshsuite.features.routing.failures import Cooldown, targets_of
from dshsuite.features.routing.fit import route_for
from dshsuite.features.routing.health import LastFailure, RouteHealth
from dshsuite.features.routing.messages import RefreshRoutes
from dshsuite.features.routing.preferences import exact_route
from dshsuite.features.routing.report import setting_warnings
from dshsuite.features.routing.settings import EFFORTS, TIERS, RouteSettings, SubagentSettings, TierSettings
from dshsuite.features.routing.status import RoutingStatus
from dshsuite.i18n import _

__all__ = [
    "EFFORTS",
    "OWN_PROVIDER",
    "TIERS",
    "TierSettings",
    "describe_route",
    "info_of",
    "model_label",
    "parse_choice",
    "parse_route",
]

STOCK_ROUTES = [Route(provider, model) for provider in DEEPSEEK_PROVIDERS for model in STOCK_MODELS]


class Link(Struct, frozen=True):
    """One route of a tier's chain."""

    tier: Tier
    place: int
    """0 for the tier's own route, then its fallbacks."""
    route: Route
    """The route as the user wrote it."""
    cooldown: Cooldown | None
    last_failure: LastFailure | None
    model: str
    """The model to show: for `follow-session`, the session's own where that is known."""

    def serves(self, decision: Decision | None) -> bool:
        """Return whether `decision` sends its request to this link."""
        if decision is None or decision.tier != self.tier:
            return False
        routes = _expand(self.route, [decision.own] if decision.own else STOCK_ROUTES)
        return any(decision.route.target == route.target for route in routes)


def list_models(control: Control) -> list[ModelInfo]:
    """Return the models that DSH last listed; none until it has run with the adapter."""
    return StoredCatalog(control.db).models()


def chain_of(control: Control, tier: Tier, scope: Scope = DEFAULT) -> list[Route]:
    """Return a tier's route and fallbacks, as the user wrote them."""
    return written_chain(control.config.section(TierSettings, scope).of(tier))


def first_route(control: Control, tier: Tier, scope: Scope) -> Route:
    """Return a tier's route in a session that starts on DSH's default model."""
    return route_for(control.config.section(TierSettings, scope).of(tier), STOCK_ROUTE)


def default_effort(tier: Tier) -> str | None:
    """Return the effort that a tier has when nothing is configured."""
    return TierSettings().of(tier).effort


def written_routes(control: Control) -> list[Route]:
    """Return every route in `config.yaml`, without efforts: of tiers and subagents, in any project."""
    file = control.config.file(None)
    file.refresh()
    routes: list[Route] = []
    for scope in (DEFAULT, *(Scope(str(folder)) for folder in file.layers.projects)):
        routes += (route for tier in TIERS for route in chain_of(control, tier, scope))
        routes += filter(None, map(exact_route, control.config.section(SubagentSettings, scope).routes))
    return list(dict.fromkeys(Route(*route.target) for route in routes))


def configured_routes(control: Control, own: Route) -> list[Route]:
    """Return every route in `config.yaml`, as it applies to a session on `own`."""
    written = (
        RouteSettings(provider=each.provider or None, model=each.model) for each in written_routes(control)
    )
    return [route_for(settings, own) for settings in written]


def list_warnings(control: Control) -> list[str]:
    """Return warnings about default tiers that are valid, but probably not what the user meant."""
    return list(setting_warnings(control.config.section(TierSettings), STOCK_ROUTE, list_models(control)))


def set_chain(control: Control, tier: Tier, chain: Sequence[Route]) -> Change:
    """Replace a tier's route and fallbacks, for all sessions."""
    control.require_writable()
    return save_chain(control.config, DEFAULT, tier, chain, list_models(control))


def reordered_chain(control: Control, tier: Tier, place: int, new_place: int) -> list[Route] | None:
    """Return the chain with one route moved to `new_place`; None if there is no such place."""
    chain = chain_of(control, tier)
    if not 0 <= new_place < len(chain):
        return None
    first = info_of(chain[0], list_models(control))
    if first and 0 in (place, new_place):  # It becomes a fallback, which must name its provider.
        chain[0] = Route(first.provider, first.model, chain[0].effort)
    chain.insert(new_place, chain.pop(place))
    return chain


def list_links(control: Control, tiers: TierSettings, now: float, session: str | None = None) -> list[Link]:
    """Return both chains, with their health for one session or else for any."""
    health = RouteHealth(control.db)
    cooling, failures = health.cooling(session, now), health.last_failures()
    decision = RoutingStatus(control.db).of(session) if session else None
    own = decision.own if decision else None
    own_routes = [own] if own else _own_routes(control)
    links = []
    for tier in TIERS:
        for place, written in enumerate(written_chain(tiers.of(tier))):
            routes = _expand(written, own_routes)
            targets = (target for route in routes for target in targets_of(route))
            cooldowns = (cooling[target] for target in targets if target in cooling)
            failed = (failures[route.target] for route in routes if route.target in failures)
            cooldown = max(cooldowns, key=lambda each: each.until, default=None)
            last_failure = max(failed, key=lambda each: each.at, default=None)
            model = routes[0].model if own else model_label(written)
            links.append(Link(tier, place, written, cooldown, last_failure, model))
    return links


def list_other_resting(
    control: Control, links: Sequence[Link], sessions: Iterable[Session], now: float
) -> list[Link]:
    """Return the resting routes that are not among `links`, as only a project or a session has them."""
    if not RouteHealth(control.db).cooling(None, now):
        return []
    known = {link.route.target for link in links}
    settings = {control.config.section(TierSettings, session.scope) for session in sessions if session.live}
    found = (link for tiers in settings for link in list_links(control, tiers, now) if link.cooldown)
    by_target = {link.route.target: link for link in found if link.route.target not in known}
    return [by_target[target] for target in sorted(by_target)]


def count_users(control: Control, links: Sequence[Link], sessions: Iterable[Session]) -> Counter[Link]:
    """Count the open sessions that would send their next request to each link."""
    status = RoutingStatus(control.db)
    decisions = [status.of(session.id) for session in sessions if session.live]
    return Counter(link for decision in decisions for link in links if link.serves(decision))


def retry_routes(control: Control, links: Iterable[Link]) -> str:
    """Let every session try the resting ones among `links` again. Blocks until the engines know of it."""
    control.require_writable()
    resting = [link.route for link in links if link.cooldown]
    if not resting:
        return _("No route is resting.")
    for written in resting:
        for route in _expand(written, _own_routes(control)):
            RouteHealth(control.db).clear(route)
    for host in hosts_with_engine(control):
        ask_host(control, host.id, RefreshRoutes())
    return _("The next request tries {models} again.", models=", ".join(map(model_label, resting)))


def _own_routes(control: Control) -> list[Route]:
    """Return the own routes of the open sessions that are routed, and DSH's stock default."""
    decisions = map(RoutingStatus(control.db).of, live_sessions(control))
    routed = (each.own for each in decisions if each and each.own and (each.tier or each.notes))
    return [*STOCK_ROUTES, *routed]


def _expand(written: Route, own_routes: Iterable[Route]) -> list[Route]:
    """Return the routes that a written one stands for in sessions on any of `own_routes`."""
    if written.follows_session:
        return [Route(written.provider or own.provider, own.model, written.effort) for own in own_routes]
    providers = (written.provider,) if written.provider else DEEPSEEK_PROVIDERS
    return [Route(provider, written.model, written.effort) for provider in providers]
