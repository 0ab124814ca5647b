"""What a change of mode would cost, worked out from what the engines have stored."""

import time

from msgspec.structs import replace

from dshsuite.client import HomeControl
from dshsuite.client.sessions import list_sessions
from dshsuite.config.scope import Scope
from dshsuite.contracts.agent import Origin, Situation
from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.contracts.models import ModelInfo, Route
from dshsuite.contracts.session import Session
from dshsuite.features.routing.decide import decide
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.fit import STOCK_ROUTE, chain_for
from dshsuite.features.routing.health import RouteHealth
from dshsuite.features.routing.modes import MODE_KEY, Mode
from dshsuite.features.routing.settings import EFFORTS
from dshsuite.features.routing.status import RoutingStatus
from dshsuite.features.routing.switching import Quote, quote_for, total_of_quotes
from dshsuite.i18n import _
from dshsuite.pricing.prices import Prices


def quote_mode(control: HomeControl, session: Session, mode: Mode, *, chosen: bool = True) -> Quote | None:
    """What `mode` would add to the session's next request. Without `chosen`, it is only the default."""
    settings, state = control.config.settings(session.scope), RoutingStatus(control.db).state_of(session.id)
    now, tiers = time.time(), settings.tiers.model_copy(update={"mode": mode})
    situation = replace(state.situation or _situation_in_log(session), context_tokens=session.context_tokens)
    own = situation.origin.route
    models = {
        # DeepSeek serves models that it does not list.
        route.target: ModelInfo(*route.target, EFFORTS)
        for route in (*chain_for(tiers.strong, own), *chain_for(tiers.cheap, own))
    } | {(info.provider, info.model): info for info in StoredCatalog(control.db).models()}
    prices = Prices(settings.prices, settings.ui.currency)
    facts = Facts(
        tiers,
        replace(situation, last=own),
        models,
        chosen=chosen,
        cooling=RouteHealth(control.db).cooling(session.id, now) if mode == settings.tiers.mode else {},
        warm=state.still_warm(now),
        rates_of=lambda route, tokens: prices.rates(*route.target, now, tokens),
    )
    return quote_for(facts, decide(facts).route)


def price_of_switch(control: HomeControl, scope: Scope, mode: Mode) -> str:
    """A sentence on what saving `mode` in `scope` will re-bill; empty if nothing."""
    roots = (session for session in list_sessions(control, priced=False) if not session.parent)
    if scope.session:
        affected = [session for session in roots if session.id == scope.session]
    else:
        source = control.config.source
        affected = [
            each for each in roots if each.live and source(MODE_KEY, each.scope) in ("default", "config")
        ]
    quote = total_of_quotes(quote_mode(control, each, mode, chosen=bool(scope.session)) for each in affected)
    if quote is None:
        return ""
    return _("The switch {price}.", price=quote.describe(control.config.settings().ui.currency))


def _situation_in_log(session: Session) -> Situation:
    """For a session that no engine has served. Only a DeepSeek model's name tells its provider."""
    model = session.model or STOCK_ROUTE.model
    provider = STOCK_ROUTE.provider if model.startswith("deepseek") else ""
    return Situation(Origin(Route(provider, model), "default"))
