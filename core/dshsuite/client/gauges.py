"""How much of each budget is spent."""

from collections.abc import Iterable

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.config.scope import Scope
from dshsuite.contracts.session import Session
from dshsuite.home.files import read_json, signature, write_cache
from dshsuite.i18n import _
from dshsuite.pricing.money import format_money

CELLS = 4


class Gauge(Struct, frozen=True):
    session: str | None
    """None for the daily budget."""
    spent: float
    limit: float

    @property
    def share(self) -> float:
        return self.spent / self.limit

    @property
    def name(self) -> str:
        return _("session budget") if self.session else _("daily budget")

    @property
    def bar(self) -> str:
        """A few blocks, which are all filled only once the budget is reached."""
        filled = CELLS if self.share >= 1 else min(CELLS - 1, round(CELLS * self.share))
        return "█" * filled + "░" * (CELLS - filled)

    @property
    def percent(self) -> str:
        return f"{min(999, int(100 * self.share + 1e-9))}%"

    def describe(self, currency: str) -> str:
        spent, limit = format_money(self.spent, currency), format_money(self.limit, currency)
        return _("{name} {bar} {spent} of {limit}", name=self.name, bar=self.bar, spent=spent, limit=limit)


class Limits(Struct, frozen=True):
    """The budgets that are set."""

    day: float | None = None
    sessions: dict[str, float] = {}
    stamp: str = ""

    def gauges(self, today: float | None, sessions: Iterable[Session]) -> list[Gauge]:
        """Return a gauge for each budget, the fullest first. A session's counts its subagents."""
        costs = dict.fromkeys(self.sessions, 0.0)
        for session in sessions if costs else ():
            if session.scope.session in costs:
                costs[session.scope.session] += session.cost or 0
        found = [Gauge(root, costs[root], limit) for root, limit in self.sessions.items()]
        if self.day:
            found.append(Gauge(None, today or 0, self.day))
        return sorted(found, key=lambda gauge: -gauge.share)


def limits_of(control: HomeControl, scopes: list[Scope], stamp: str = "") -> Limits:
    """Return the daily budget, and those of these root sessions."""
    amounts = {scope.session: control.config.settings(scope).budgets.session for scope in scopes}
    sessions = {root: amount for root, amount in amounts.items() if root and amount}
    return Limits(control.config.settings().budgets.day, sessions, stamp)


def cached_limits(control: HomeControl, scopes: list[Scope]) -> Limits:
    """Return `limits_of`, from a cache while no settings file has changed: reading settings is slow."""
    home = control.home
    files = [home.config_file, *(home.session_config(scope.session or "") for scope in scopes)]
    signatures = [signature(path) for path in files]
    if not any(signatures):
        return Limits()
    stamp, cache = repr((signatures, scopes)), home.cache / "budgets.json"
    limits = read_json(cache, Limits)
    if limits is None or limits.stamp != stamp:
        limits = limits_of(control, scopes, stamp)
        write_cache(cache, limits)
    return limits
