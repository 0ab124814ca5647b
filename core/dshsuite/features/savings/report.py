"""The ledger, added up and priced."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime
from itertools import accumulate

from msgspec import Struct

from dshsuite.features.savings.ledger import OF_RESULTS, EntrySum, Ledger
from dshsuite.features.savings.techniques import KIND_OF, KINDS
from dshsuite.pricing.prices import Prices


class ReportLine(Struct):
    """A row of the report. Positive amounts were saved, and negative ones spent."""

    entries: int = 0
    tokens: int = 0
    """Counted once, when they enter the context."""
    carried: int = 0
    """Counted for every later request, which reads them from the cache."""
    money: float | None = None
    """The value of the entries that have a price; None if none has."""

    def add(self, part: EntrySum, money: float | None) -> None:
        self.entries += part.entries
        self.tokens += part.tokens
        self.carried += part.carried
        if money is not None:
            self.money = (self.money or 0) + money


class SavingsReport(Struct):
    currency: str
    net: ReportLine
    dry_run: ReportLine
    """What dry runs would have saved. It is no part of any other figure."""
    result_tokens: int
    """The size of all tool results before they were shortened."""
    share: float
    """The share of `result_tokens` that was saved, net of re-reads."""
    unpriced_tokens: int
    by_kind: dict[str, ReportLine]
    by_technique: dict[str, ReportLine]
    by_tool: dict[str, ReportLine]
    by_session: dict[str, ReportLine]
    by_day: dict[str, ReportLine]
    timeline: list[tuple[float, int]]
    """Net tokens by time, oldest first."""
    switch_cost: float = 0
    """The cost of the cache lost at changes of model or effort. It counts against routing, not here."""
    bill_share: float | None = None
    """The money saved, as a part of what stock DSH would have cost; None where that has no price."""

    def running_net(self, points: int) -> list[int]:
        """Return the net tokens so far, at even steps from before the first entry to the last."""
        first, last = self.timeline[0][0], self.timeline[-1][0]
        changes = [0] * points
        for at, tokens in self.timeline:
            changes[1 + int((points - 2) * (at - first) / (last - first or 1))] += tokens
        return list(accumulate(changes))


def report_of(ledger: Ledger, prices: Prices, since: float = 0) -> SavingsReport:
    net, dry_run, unpriced = ReportLine(), ReportLine(), 0
    by_kind: dict[str, ReportLine] = {kind: ReportLine() for kind in KINDS}
    techniques, tools, sessions, days = (defaultdict[str, ReportLine](ReportLine) for _each in range(4))
    for part in ledger.sums(since):
        money = _money(part, prices)
        if part.dry:
            dry_run.add(part, money)
            continue
        day = date.fromtimestamp(part.at).isoformat()
        lines = [net, by_kind[KIND_OF[part.technique]], techniques[part.technique], days[day]]
        lines += [group[name] for group, name in ((tools, part.tool), (sessions, part.session)) if name]
        for line in lines:
            line.add(part, money)
        unpriced += abs(part.tokens) if money is None else 0
    if not net.entries:
        net.money = 0
    returned = sum(ledger.result_tokens(since).values())
    return SavingsReport(
        prices.currency,
        net,
        dry_run,
        returned,
        sum(by_kind[kind].tokens for kind in OF_RESULTS) / returned if returned else 0,
        unpriced,
        by_kind,
        _largest_first(techniques),
        _largest_first(tools),
        _largest_first(sessions),
        dict(sorted(days.items())),
        ledger.timeline(since),
    )


def money_saved(
    ledger: Ledger, prices: Prices, sessions: Collection[str], since: float = 0
) -> dict[str, float]:
    """Return the net saving of each of these sessions that has a priced entry."""
    saved = defaultdict[str, float](float)
    for part in ledger.sums(since, sessions):
        money = None if part.dry else _money(part, prices)
        if money is not None:
            saved[part.session] += money
    return saved


def gains_and_overhead(ledger: Ledger, prices: Prices, first: date, last: date) -> tuple[float, float]:
    """Return what shorter results saved on these local days, and what all that we added cost."""
    gains = overhead = 0.0
    for part in ledger.sums(start_of(first)):
        if not part.dry and date.fromtimestamp(part.at) <= last:
            money = _money(part, prices) or 0
            if KIND_OF[part.technique] in OF_RESULTS:
                gains += money
            else:
                overhead -= money
    return gains, overhead


def start_of(day: date) -> float:
    """Return when a local day begins. Days before any log count from 0, as Windows has no earlier time."""
    return datetime(day.year, day.month, day.day).timestamp() if day.year > 1970 else 0


def share_of_bill(saved: float | None, paid: float | None) -> float | None:
    """Return a saving as a share of what stock DSH would have cost; None where either is unknown."""
    if saved is None or not paid or paid + saved <= 0:
        return None
    return saved / (paid + saved)


def _money(part: EntrySum, prices: Prices) -> float | None:
    """Price the tokens as a cache miss once, and as a hit in every later request."""
    rates = prices.rates(part.provider, part.model, part.at, prompt=1)
    if rates is None:
        return None
    missed = part.tokens + part.output - part.rebilled
    return rates.cost(missed, part.carried + part.rebilled, 0, -part.output)


def _largest_first(lines: dict[str, ReportLine]) -> dict[str, ReportLine]:
    return dict(sorted(lines.items(), key=lambda item: -item[1].tokens))
