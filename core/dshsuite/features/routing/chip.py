"""Routing's parts of the chip in DSH's web UI."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.chip import ChipButton, ChipLine, ChipPart, ChipParts
from dshsuite.contracts.declarations import on
from dshsuite.contracts.models import Tier
from dshsuite.features.routing.decide import decide
from dshsuite.features.routing.router import RoutingPart
from dshsuite.features.routing.status import countdown, summarise, tier_name
from dshsuite.i18n import _


class RouteChip(RoutingPart):
    @on(ChipParts)
    async def describe(self, agent: Agent, _question: ChipParts) -> tuple[ChipPart, ...]:
        facts = await self.router.facts(agent)
        decision, last = decide(facts), agent.situation.last
        coming = ChipLine(_("Next request: {decision}.", decision=summarise(decision)))
        back_to_auto = ChipButton(_("Choose the tier automatically"), "/tier auto")
        model = ChipPart(
            name="model",
            label=last.model if last else _("no request yet"),
            lines=(ChipLine(_("Last request: {route}.", route=last)), coming) if last else (coming,),
            buttons=() if decision.mode == "auto" else (back_to_auto,),
        )
        other: Tier = "cheap" if decision.tier == "strong" else "strong"
        hint = _("Click to switch to {tier}.", tier=_(other))
        price = self.router.price_of(facts, facts.chain(other)[0])
        if price:
            hint += f" {_('The switch {price}.', price=price)}"
        tier = ChipPart(name="tier", label=str(tier_name(decision)), hint=hint, command=f"/tier {other}")
        if decision.fallback_until is None:
            return model, tier
        left = countdown(decision.fallback_until - self.services.clock())
        label = _("fallback {model} for {time}", model=decision.route.model, time=left)
        return model, tier, ChipPart(name="fallback", label=label, tone="warning", lines=(coming,))
