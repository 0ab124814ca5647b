"""What would have made a bill smaller, with the evidence for it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from dshsuite.features.history.breaks import CacheBreak
from dshsuite.features.history.explaining import FLASH, PRO
from dshsuite.features.history.explanation import Explanation, Share
from dshsuite.i18n import _, ngettext
from dshsuite.text import one_line, short_count

LEAST_SHARE = 0.01
"""A gain below this share of the bill is not worth a line."""
LEAST_BREAKS = {"unexplained": 3, "pause": 2}
LEAST_REPEATS, LARGE_RESULT = 2, 500
LARGE_SCHEMA, LEAST_OFFERS, LEAST_SESSIONS = 1_000, 5, 5
"""A large schema or a server's tool is unused after so many requests; others after so many sessions."""
NAMED = 3
HOLD_AT_PEAK = "queue.hold_at_peak"


class Fix(Struct, frozen=True):
    """A setting that follows the advice."""

    key: str
    value: str | bool

    @property
    def typed(self) -> str:
        """The value as a user would type it."""
        return self.value if isinstance(self.value, str) else str(self.value).lower()


class Advice(Struct, frozen=True):
    kind: str
    subject: str
    saving: float | None
    """The most that it would have saved; None where that has no price."""
    text: str
    evidence: str
    fix: Fix | None = None


@dataclass(frozen=True)
class Setup:
    """How dshsuite is set up now. It is asked only for advice that is given, as settings are slow to load."""

    setting: Callable[[str], Any]
    is_installed: Callable[[], bool]


def advise(found: Explanation, setup: Setup) -> list[Advice]:
    """Return the advice that is worth following, the most valuable first."""
    least = max(LEAST_SHARE * found.totals.spent, 1e-9)
    rules = _peak, _pro, _lost_cache, _repeats, _unused_tools
    priced = [
        advice for rule in rules for advice in rule(found, setup, least) if (advice.saving or 0) >= least
    ]
    return [*sorted(priced, key=lambda advice: -(advice.saving or 0)), *_unpriced(found)]


def _peak(found: Explanation, setup: Setup, least: float) -> Iterator[Advice]:
    if found.peak_premium >= least:
        can_hold = setup.is_installed() and not setup.setting(HOLD_AT_PEAK)
        yield Advice(
            "peak",
            "",
            found.peak_premium,
            _("Hold work at peak, or use dshsuite new --at off-peak. DeepSeek then costs half."),
            _(
                "{count:,} of {calls:,} calls were made at peak.",
                count=found.peak_calls,
                calls=found.totals.calls,
            ),
            Fix(HOLD_AT_PEAK, True) if can_hold else None,
        )


def _pro(found: Explanation, setup: Setup, least: float) -> Iterator[Advice]:
    if found.pro_premium >= least:
        calls = sum(count for route, count in found.calls_by_route.items() if route.endswith(f"/{PRO}"))
        keys = ("tiers.cheap.model", "tiers.strong.model") if found.is_routed_to_pro else ()
        yield Advice(
            "model",
            PRO,
            found.pro_premium,
            _(
                "Try {flash} in place of {pro}. dshsuite compare shows if it does as well.",
                flash=FLASH,
                pro=PRO,
            ),
            ngettext(
                "{count:,} call, priced again with the same tokens.",
                "{count:,} calls, priced again with the same tokens.",
                calls,
            ),
            next((Fix(key, FLASH) for key in keys if setup.setting(key) == PRO), None),
        )


def _lost_cache(found: Explanation, _setup: Setup, _least: float) -> Iterator[Advice]:
    groups = defaultdict[tuple[str, str], list[CacheBreak]](list)
    for each in found.breaks:
        habit = {"effort": "model", "prompt": "tools"}.get(each.change, each.change)
        groups[habit, each.route if habit in LEAST_BREAKS else ""].append(each)
    for (habit, route), breaks in groups.items():
        texts = {
            "unexplained": _("{route} keeps losing its cache. Try another provider for it.", route=route),
            "pause": _("{route} loses its cache in pauses. Compact before you step away.", route=route),
            "model": _("Choose the model, effort and tier as a session starts, or after compacting."),
            "tools": _("Change tools, plugins and modes as a session starts, or after compacting."),
        }
        if habit in texts and len(breaks) >= LEAST_BREAKS.get(habit, 1):
            evidence = ngettext(
                "{count:,} cache break in {calls:,} calls billed {tokens} tokens again.",
                "{count:,} cache breaks in {calls:,} calls billed {tokens} tokens again.",
                len(breaks),
                calls=found.calls_by_route.get(route, found.totals.calls),
                tokens=short_count(sum(each.tokens for each in breaks)),
            )
            yield Advice(
                "cache", route or habit, sum(each.cost or 0 for each in breaks), texts[habit], evidence
            )


def _repeats(found: Explanation, setup: Setup, least: float) -> Iterator[Advice]:
    large = [
        (subject, share)
        for (_folder, subject), share in found.ranked(found.repeats)
        if share.count >= LEAST_REPEATS and share.tokens >= LARGE_RESULT * share.count
    ]
    saving = sum(share.cost for _subject, share in large)
    if saving < least:
        return
    fix = None
    if not setup.is_installed():
        text = _("The same output is sent again and again. After dshsuite install, only its changes are.")
    elif setup.setting("savings.level") == "off":
        text = _("The same output is sent again and again. Turn savings on to send only its changes.")
        fix = Fix("savings.level", "safe")
    else:
        text = _("The same output is fetched again and again. Split large files, or ask for a part of them.")
    named = [
        _(
            "{call}: {count} more times, {tokens} tokens",
            call=one_line(subject, 60),
            count=share.count,
            tokens=short_count(share.tokens),
        )
        for subject, share in large
    ]
    yield Advice("repeats", large[0][0], saving, text, _some(named, "; "), fix)


def _unused_tools(found: Explanation, _setup: Setup, _least: float) -> Iterator[Advice]:
    unused = {name: share for name, share in found.schemas.items() if name not in found.called}
    names = [name for name, share in found.ranked(unused) if _had_its_chance(name, share)]
    if names:
        tokens = sum(unused[name].tokens / unused[name].count for name in names)
        yield Advice(
            "tools",
            names[0],
            sum(unused[name].cost for name in names),
            _("Turn off the plugins and servers whose tools are never used."),
            ngettext(
                "{count} tool of {tokens} tokens in up to {calls:,} calls, never used: {names}",
                "{count} tools of {tokens} tokens in up to {calls:,} calls, never used: {names}",
                len(names),
                tokens=short_count(tokens),
                calls=max(unused[name].requests for name in names),
                names=_some(names, ", "),
            ),
        )


def _had_its_chance(name: str, share: Share) -> bool:
    stands_out = name.startswith("mcp__") or share.tokens >= LARGE_SCHEMA * share.count
    return share.requests >= LEAST_OFFERS and (stands_out or share.count >= LEAST_SESSIONS)


def _unpriced(found: Explanation) -> Iterator[Advice]:
    for route, calls in sorted(found.unpriced_by_route.items(), key=lambda pair: -pair[1]):
        yield Advice(
            "unpriced",
            route,
            None,
            _("Give {route} a price in prices.models.", route=route),
            ngettext(
                "{count:,} call has no price in {currency}, and is in no figure of money.",
                "{count:,} calls have no price in {currency}, and are in no figure of money.",
                calls,
                currency=found.currency,
            ),
        )


def _some(names: list[str], separator: str) -> str:
    return separator.join(names[:NAMED] + ["…"] * (len(names) > NAMED))
