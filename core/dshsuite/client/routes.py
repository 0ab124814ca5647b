"""The tiers' routes and the subagents, as the panel shows them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.client.providers import unusable_routes
from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.contracts.hosts import ask_host, running_hosts
from dshsuite.contracts.models import Route, Tier
from dshsuite.contracts.questions import Decision
from dshsuite.contracts.session import Session
from dshsuite.features.routing.edits import info_of, model_label, written_chain
from dshsuite.features.routing.failures import Cooldown, targets_of
from dshsuite.features.routing.fit import DEEPSEEK_PROVIDERS, STOCK_MODELS
from dshsuite.features.routing.health import LastFailure, RouteHealth
from dshsuite.features.routing.messages import RefreshRoutes
from dshsuite.features.routing.preferences import target_of, why_inactive
from dshsuite.features.routing.settings import FOLLOW_SESSION, TASKS, TIERS, Task, TierSettings
from dshsuite.features.routing.status import RoutingStatus
from dshsuite.i18n import Phrase, _
from dshsuite.store.journal import Entry, Journal

EVENT_KINDS = ("fallback", "escalation", "effort", "configure", "advice", "review")
LISTED = 50


class Link(Struct, frozen=True):
    """One route of a tier's chain."""

    tier: Tier
    place: int
    """0 for the tier's own route, then its fallbacks."""
    route: Route
    """As the user wrote it."""
    cooldown: Cooldown | None
    failed: LastFailure | None
    model: str
    """The model to show: for `follow-session`, the session's own where that is known."""
    unusable: str | None
    """Why it cannot work, if DSH lacks its provider or the key."""

    def serves(self, decision: Decision | None) -> bool:
        return (
            decision is not None
            and decision.tier == self.tier
            and any(decision.route.target == route.target for route in _meanings(self.route, decision.own))
        )


class PreferenceStatus(Struct, frozen=True):
    task: Task
    target: str
    inactive: Phrase | None


class Child(Struct, frozen=True):
    session: Session
    asked: str | None
    """The tier or route that its parent named."""
    used: Decision


def chain_of(control: HomeControl, tier: Tier) -> list[Route]:
    """The default one, as the user wrote it."""
    return written_chain(control.config.settings().tiers.of(tier))


def reordered_chain(control: HomeControl, tier: Tier, place: int, goal: int) -> list[Route] | None:
    """With the route at `place` moved to `goal`; None if there is no such place."""
    chain = chain_of(control, tier)
    if not 0 <= goal < len(chain):
        return None
    # A fallback must name its provider.
    if 0 in (goal, place) and (info := info_of(chain[0], StoredCatalog(control.db).models())):
        chain[0] = Route(info.provider, info.model, chain[0].effort)
    chain.insert(goal, chain.pop(place))
    return chain


def list_links(
    control: HomeControl, tiers: TierSettings, now: float, session: str | None = None
) -> list[Link]:
    """Both chains, with their health for one session or for any."""
    health = RouteHealth(control.db)
    cooling, failures = health.cooling(session, now), health.last_failures()
    decision = RoutingStatus(control.db).of(session) if session else None
    own = decision.own if decision else None
    chains = {tier: written_chain(tiers.of(tier)) for tier in TIERS}
    unusable = unusable_routes(control, (route for chain in chains.values() for route in chain))
    links = []
    for tier, chain in chains.items():
        for place, route in enumerate(chain):
            meanings = _meanings(route, own)
            targets = [target for meaning in meanings for target in targets_of(meaning)]
            cooldowns = (cooling[target] for target in targets if target in cooling)
            failed = (failures[meaning.target] for meaning in meanings if meaning.target in failures)
            cooldown = max(cooldowns, key=lambda each: each.until, default=None)
            latest = max(failed, key=lambda each: each.at, default=None)
            model = meanings[0].model if own else model_label(route)
            links.append(Link(tier, place, route, cooldown, latest, model, unusable.get(route)))
    return links


def list_other_resting(
    control: HomeControl, links: Sequence[Link], sessions: Iterable[Session], now: float
) -> list[Link]:
    """Resting routes that are not among `links`, as only a project or a session has them."""
    if not RouteHealth(control.db).cooling(None, now):
        return []
    known = {link.route.target for link in links}
    settings = {control.config.settings(session.scope).tiers for session in sessions if session.live}
    found = (link for tiers in settings for link in list_links(control, tiers, now) if link.cooldown)
    by_target = {link.route.target: link for link in found if link.route.target not in known}
    return [by_target[target] for target in sorted(by_target)]


def count_users(control: HomeControl, links: Sequence[Link], sessions: Iterable[Session]) -> Counter[Link]:
    """How many open sessions would send their next request to each link."""
    status = RoutingStatus(control.db)
    decisions = [status.of(session.id) for session in sessions if session.live]
    return Counter(link for decision in decisions for link in links if link.serves(decision))


def clear_fallback(control: HomeControl, links: Iterable[Link]) -> str:
    """Let every session try these routes again. Blocks until the engines have taken it in."""
    control.require_writable()
    resting = [link.route for link in links if link.cooldown]
    if not resting:
        return _("No route is resting.")
    for route in resting:
        for meaning in _meanings(route):
            RouteHealth(control.db).clear(meaning)
    for host in running_hosts(control):
        if host.engine_pid:
            ask_host(control, host.id, RefreshRoutes())
    return _("The next request tries {models} again.", models=", ".join(route.model for route in resting))


def list_preferences(control: HomeControl, sessions: Sequence[Session]) -> list[PreferenceStatus]:
    """Judged by what DSH authorised for the newest conversation, which is the best guide to the next."""
    settings, status = control.config.settings().subagents, RoutingStatus(control.db)
    roots = sorted((each for each in sessions if not each.parent), key=lambda each: -each.created_at)
    rights = next(filter(None, (status.state_of(root.id).rights for root in roots[:LISTED])), None)
    catalog = StoredCatalog(control.db).models()
    statuses = []
    for task in TASKS:
        wanted = settings.preference(task)
        inactive = why_inactive(wanted, settings, catalog, rights) if wanted else None
        statuses.append(PreferenceStatus(task, target_of(wanted), inactive))
    return statuses


def list_children(control: HomeControl, sessions: Iterable[Session]) -> Iterator[Child]:
    """The newest subagents that an engine has served."""
    status = RoutingStatus(control.db)
    children = sorted((each for each in sessions if each.parent), key=lambda each: -each.created_at)
    for session in children[:LISTED]:
        state = status.state_of(session.id)
        if state.used:
            yield Child(session, state.assigned or (state.asked.model if state.asked else None), state.used)


def list_events(control: HomeControl) -> list[Entry]:
    """What routing did of its own accord or on request, newest first."""
    journal = Journal(control.db)
    entries = (entry for kind in EVENT_KINDS for entry in journal.of_kind(kind, LISTED))
    return sorted(entries, key=lambda entry: -entry.id)[:LISTED]


def _meanings(route: Route, own: Route | None = None) -> list[Route]:
    """What a route as written stands for in a session on `own`; with None, in any stock session."""
    providers = (route.provider,) if route.provider else DEEPSEEK_PROVIDERS
    if route.model.lower() != FOLLOW_SESSION:
        return [Route(provider, route.model, route.effort) for provider in providers]
    if own:
        return [Route(route.provider or own.provider, own.model, route.effort)]
    return [Route(provider, model, route.effort) for provider in providers for model in STOCK_MODELS]
