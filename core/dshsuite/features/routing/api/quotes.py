"""What a change of mode would cost, worked out from what the engines have stored."""

import time
from collections.abc import Iterable

from msgspec.structs import replace

from dshsuite.config.scope import Scope
from dshsuite.config.ui import UiSettings
from dshsuite.contracts.agent import Origin, Situation
from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.contracts.control import Control
from dshsuite.contracts.models import STOCK_ROUTE, ModelInfo, Route
from dshsuite.contracts.session import Session
from dshsuite.features.routing.decide import decide
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.fit import chain_for
from dshsuite.features.routing.health import RouteHealth
from dshsuite.features.routing.modes import MODE_KEY, Mode
from dshsuite.features.routing.settings import EFFORTS, TierSettings
from dshsuite.features.routing.status import RoutingStatus
from dshsuite.features.routing.switching import Quote, quote_for, total_of_quotes
from dshsuite.i18n import _
from dshsuite.pricing.settings import prices_in


def quote_mode(control: Control, session: Session, mode: Mode, *, chosen: bool = True) -> Quote | None:
    """Estimate what `mode` would add to a session's next request. Unless `chosen`, it is only a default."""
    config, state = control.config, RoutingStatus(control.db).state_of(session.id)
    saved = config.section(TierSettings, session.scope)
    now, tiers = time.time(), saved.model_copy(update={"mode": mode})
    situation = replace(state.situation or _situation_in_log(session), context_tokens=session.context_tokens)
    own = situation.origin.route
    models = {
        # DeepSeek serves models that it does not list.
        route.target: ModelInfo(*route.target, EFFORTS)
        for route in (*chain_for(tiers.strong, own), *chain_for(tiers.cheap, own))
    } | {(info.provider, info.model): info for info in StoredCatalog(control.db).models()}
    prices = prices_in(config)
    facts = Facts(
        tiers,
        replace(situation, last=own),
        models,
        chosen=chosen,
        cooling=RouteHealth(control.db).cooling(session.id, now) if mode == saved.mode else {},
        warm=state.still_warm(now),
        rates_of=lambda route, tokens: prices.rates(*route.target, now, tokens),
    )
    return quote_for(facts, decide(facts).route)


def price_of_switch(control: Control, sessions: Iterable[Session], scope: Scope, mode: Mode) -> str:
    """Return a sentence on what saving `mode` in `scope` will re-bill; empty if nothing."""
    roots = (session for session in sessions if not session.parent)
    if scope.session:
        affected = [session for session in roots if session.id == scope.session]
    else:
        live = (session for session in roots if session.live)
        affected = [
            each for each in live if control.config.source(MODE_KEY, each.scope) in ("default", "config")
        ]
    quote = total_of_quotes(quote_mode(control, each, mode, chosen=bool(scope.session)) for each in affected)
    if quote is None:
        return ""
    return _("The switch {price}.", price=quote.describe(control.config.section(UiSettings).currency))


def _situation_in_log(session: Session) -> Situation:
    """Guess the situation of a session that no engine has served. Its log names no provider."""
    model = session.model or STOCK_ROUTE.model
    provider = STOCK_ROUTE.provider if model.startswith("deepseek") else ""
    return Situation(Origin(Route(provider, model), "default"))
