"""The text of `/tier status`."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from dshsuite.contracts.models import ModelInfo, Route
from dshsuite.features.routing.decide import why_tiers_disabled
from dshsuite.features.routing.edits import info_of
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.fit import chain_for, with_effort
from dshsuite.features.routing.preferences import describe_preference, why_inactive
from dshsuite.features.routing.settings import TASKS, TIERS, SubagentSettings, TierSettings
from dshsuite.features.routing.state import AgentState
from dshsuite.features.routing.status import countdown, describe_effects
from dshsuite.i18n import _
from dshsuite.store.journal import Entry

EVENT_KINDS = ("fallback", "escalation", "effort", "guard", "advice", "review")


@dataclass(frozen=True)
class StatusReport:
    """One session's routing, which `str` turns into lines of text."""

    facts: Facts
    state: AgentState
    subagents: SubagentSettings
    default_mode: str
    catalog: Sequence[ModelInfo]
    entries: Sequence[Entry]
    """The session's journal, newest first."""
    settings_file: str
    problems: Sequence[str]
    now: float

    def __str__(self) -> str:
        parts = (self._routes(), self._timers(), self._subagents(), self._history(), self._environment())
        return "\n".join(line for part in parts for line in part)

    def _routes(self) -> Iterator[str]:
        yield _("Default mode: {mode}.", mode=self.default_mode)
        for tier in TIERS:
            yield f"{tier}: {' → '.join(map(self._describe, self.facts.chain(tier)))}"

    def _describe(self, route: Route) -> str:
        name, cooldown = with_effort(route), self.facts.cooldown(route)
        if cooldown is None:
            return name
        left = countdown(cooldown.until - self.now)
        return _(
            "{route} (failed: {failure}; retry in {time})", route=name, failure=cooldown.label, time=left
        )

    def _timers(self) -> Iterator[str]:
        tiers, rule = self.facts.tiers, self.facts.tiers.escalation
        yield _(
            "A fallback lasts {fallback:g} s. {errors} errors in {window:g} s escalate for {ttl:g} s.",
            fallback=tiers.fallback_ttl,
            errors=rule.errors,
            window=rule.window,
            ttl=rule.ttl,
        )
        if tiers.cheap_effort:
            yield _("Cheap effort: {effort}.", effort=tiers.cheap_effort)
        yield from describe_effects(self.state, self.now)

    def _subagents(self) -> Iterator[str]:
        yield _("Subagent policy: {policy}.", policy=self.subagents.policy)
        served = [*self.catalog, *filter(None, self.facts.models.values())]
        for preference in filter(None, map(self.subagents.preference, TASKS)):
            line = f"{preference.task}: {describe_preference(preference)}"
            why = why_inactive(
                preference, self.subagents, served, self.state.rights, why_tiers_disabled(self.facts)
            )
            yield _("{preference} (inactive: {reason})", preference=line, reason=why) if why else line

    def _history(self) -> Iterator[str]:
        requests = Counter[str | None]()
        for entry in self.entries:
            if entry.kind == "route":
                requests[entry.detail["tier"]] += entry.repeats
        yield _(
            "Requests: {strong} strong, {cheap} cheap, {unrouted} unrouted.",
            strong=requests["strong"],
            cheap=requests["cheap"],
            unrouted=requests[None],
        )
        for kind in EVENT_KINDS:
            found = [entry for entry in self.entries if entry.kind == kind]
            if found:
                yield _("{kind} ×{count}, last: {event}", kind=kind, count=len(found), event=found[0].text)

    def _environment(self) -> Iterator[str]:
        yield _("Providers: {names}.", names=", ".join(dict.fromkeys(info.provider for info in self.catalog)))
        yield _("Settings are saved in {path}.", path=self.settings_file)
        yield from self.problems
        yield from setting_warnings(self.facts.tiers, self.facts.own, self.catalog)


def setting_warnings(tiers: TierSettings, origin: Route, catalog: Collection[ModelInfo]) -> Iterator[str]:
    """Yield a warning for each setting that is valid, but probably not what the user meant."""
    strong, cheap = chain_for(tiers.strong, origin), chain_for(tiers.cheap, origin)
    if strong[0] == cheap[0]:
        yield _("Both tiers are {model}, so strong is no second opinion.", model=strong[0].model)
    for route in (*strong, *cheap):
        if catalog and route.target != origin.target and info_of(route, catalog) is None:
            yield _("DSH does not list {route}.", route=route)
