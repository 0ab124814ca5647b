"""`/tier`, `/advisor`, and the status that a model may read."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import groupby

from dshsuite.config.edit import UNSET
from dshsuite.config.scope import Scope
from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.declarations import ToolReply, command, tool
from dshsuite.contracts.models import ModelInfo, Route
from dshsuite.errors import UsageError
from dshsuite.features.routing.advice import AdviceCalls, AdvisorArguments, ReviewArguments
from dshsuite.features.routing.decide import decide
from dshsuite.features.routing.edits import (
    check_route,
    info_of,
    parse_choice,
    parse_route,
    save_chain,
    save_policy,
    written_chain,
)
from dshsuite.features.routing.messages import StartPlanMode
from dshsuite.features.routing.modes import MODES, describe_mode, set_mode
from dshsuite.features.routing.report import StatusReport, setting_warnings
from dshsuite.features.routing.router import RoutingPart
from dshsuite.features.routing.settings import EFFORTS, POLICIES, TIERS, SubagentSettings, TierSettings
from dshsuite.features.routing.status import summarise
from dshsuite.features.routing.texts import TEXTS
from dshsuite.i18n import _

SUBCOMMANDS = ("status", *MODES, "plan", "models", "set", "effort", "subagent", "review")
SET_USAGE = "/tier set strong|cheap PROVIDER MODEL [EFFORT] [--fallback PROVIDER MODEL [EFFORT]]..."
COUNTED_ENTRIES = 5_000


class TierCommands(RoutingPart):
    @command("tier", "Show or change how this session's models are chosen", "|".join(SUBCOMMANDS))
    async def tier(self, agent: Agent, text: str) -> str:
        first, *rest = text.split(maxsplit=1) or ["status"]
        name, argument = parse_choice(first, SUBCOMMANDS), "".join(rest)
        with_argument: dict[str, Callable[[Agent, str], Awaitable[str]]] = {
            "set": self._set,
            "effort": self._effort,
            "subagent": self._subagent,
            "review": self._review,
        }
        if name in with_argument:
            return await with_argument[name](agent, argument)
        if argument:
            raise UsageError(_("/tier {name} takes nothing after it.", name=name))
        if name in MODES:
            catalog = await self.services.catalog.refresh()
            await self.services.config.edit(set_mode, agent.scope, name, catalog)
            self.router.enter_mode(agent, name)
            await self.router.preview(agent)
            return await self._headline(agent)
        return await {"status": self._status, "plan": self._plan, "models": self._models}[name](agent)

    @command("advisor", "Ask the strong tier one question", "question")
    async def advisor(self, agent: Agent, question: str) -> str:
        if not question:
            return await self._status(agent)
        reply = await self._advice().advise(agent, AdvisorArguments(question=question), by_user=True)
        return f"{reply.text}\n\n({reply.fields['provider']}/{reply.fields['model']})"

    @tool("tier_status", TEXTS["tier_status"], Arguments, concurrent=True)
    async def status_tool(self, agent: Agent, _arguments: Arguments) -> ToolReply:
        status = await self._status(agent)
        return ToolReply(status, {"status": status})

    def _advice(self) -> AdviceCalls:
        return AdviceCalls(self.services, self.router)

    async def _status(self, agent: Agent) -> str:
        config, catalog = self.services.config, await self.services.catalog.refresh()
        report = StatusReport(
            await self.router.facts(agent),
            self.router.state(agent),
            self.settings(SubagentSettings, agent),
            config.section(TierSettings, Scope(agent.project)).mode,
            catalog,
            self.journal.of_session(agent.id, COUNTED_ENTRIES),
            str(self.services.home.config_file),
            config.problems(agent.scope),
            self.services.clock(),
        )
        return f"{await self._headline(agent)}\n{report}"

    async def _headline(self, agent: Agent) -> str:
        """Return the mode, the route of the next request, and what a switch to that route costs."""
        facts = await self.router.facts(agent)
        decision, mode = decide(facts), facts.tiers.mode
        headline = _(
            "Mode {mode}: {meaning}.\nNext request: {decision}.",
            mode=mode,
            meaning=describe_mode(mode),
            decision=summarise(decision),
        )
        price = self.router.price_of(facts, decision.route)
        return f"{headline}\n{_('The switch {price}.', price=price)}" if price else headline

    async def _plan(self, agent: Agent) -> str:
        await self.services.config.edit(set_mode, agent.scope, "auto", ())
        outcome = await self.host.call(StartPlanMode(), agent)
        return f"{_('Plan mode: {outcome}.', outcome=outcome)}\n{await self._headline(agent)}"

    async def _models(self, _agent: Agent) -> str:
        by_provider = groupby(await self.services.catalog.refresh(), lambda info: info.provider)
        lines = [f"{provider}: {', '.join(map(_with_efforts, infos))}" for provider, infos in by_provider]
        return "\n".join(lines) or _("DSH lists no models.")

    async def _set(self, agent: Agent, text: str) -> str:
        """Save a tier's route. It keeps its effort and its fallbacks, unless new ones are given."""
        first, *fallbacks = _split_at("--fallback", text.split())
        if not first:
            raise _usage(SET_USAGE)
        tier, route = parse_choice(first[0], TIERS), parse_route(first[1:])
        old, *kept = written_chain(self.settings(TierSettings, agent).of(tier))
        chain = [route, *map(parse_route, fallbacks)]
        listed = await self.services.catalog.refresh()
        known = [*listed, *filter(None, (await self.services.catalog.describe(chain)).values())]
        info = info_of(route, known)
        if not route.effort and info and info.efforts:
            chain[0] = Route(*route.target, old.effort)
        if not fallbacks:
            chain += [entry for entry in kept if entry.target != route.target]
        await self.services.config.edit(save_chain, agent.scope, tier, chain, known)
        facts = await self.router.facts(agent)
        saved = _("Saved. {tier}: {routes}.", tier=tier, routes=" → ".join(map(str, facts.chain(tier))))
        return "\n".join(
            (saved, *setting_warnings(facts.tiers, facts.own, listed), await self._headline(agent))
        )

    async def _effort(self, agent: Agent, text: str) -> str:
        choices = (*EFFORTS, "default")
        if not text:
            raise _usage(f"/tier effort {'|'.join(choices)}")
        effort, facts = parse_choice(text, choices), await self.router.facts(agent)
        if effort != "default":
            cheap = Route(*facts.chain("cheap")[0].target, effort)
            check_route(cheap, list(filter(None, facts.models.values())))
        value = UNSET if effort == "default" else effort
        await self.services.config.save("tiers.cheap_effort", value, agent.scope)
        self.router.state(agent).effort_until = 0
        self.router.save(agent)
        changed = _("Cheap effort for this session: {effort}.", effort=effort)
        return f"{changed}\n{await self._headline(agent)}"

    async def _subagent(self, agent: Agent, text: str) -> str:
        if not text:
            raise _usage(f"/tier subagent {'|'.join(POLICIES)}")
        policy = parse_choice(text, POLICIES)
        await self.services.config.edit(save_policy, agent.scope, policy)
        return _("Saved. Subagent policy: {policy}.", policy=policy)

    async def _review(self, agent: Agent, focus: str) -> str:
        if not focus:
            raise _usage("/tier review FOCUS")
        return (await self._advice().review(agent, ReviewArguments(focus=focus), by_user=True)).text


def _usage(form: str) -> UsageError:
    return UsageError(_("Usage: {form}", form=form))


def _split_at(flag: str, words: Sequence[str]) -> list[list[str]]:
    """Split words into groups at each `flag`."""
    groups: list[list[str]] = [[]]
    for word in words:
        if word.lower() == flag:
            groups.append([])
        else:
            groups[-1].append(word)
    return groups


def _with_efforts(info: ModelInfo) -> str:
    return f"{info.model} ({'/'.join(info.efforts)})" if info.efforts else info.model
