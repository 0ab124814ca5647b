"""Explains the bill of a session, a project or a whole home."""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial
from hashlib import sha256

from dshsuite.client import HomeControl
from dshsuite.client.billing import biller_of
from dshsuite.client.families import families_of
from dshsuite.client.usage import require_period
from dshsuite.config.scope import Change
from dshsuite.errors import UsageError
from dshsuite.features.history.api import (
    DIGESTS_FILE,
    Advice,
    Digests,
    Explainer,
    Explanation,
    Selection,
    Setup,
    advise,
)
from dshsuite.home.copies import real_project
from dshsuite.i18n import _
from dshsuite.logs.follow import logs_by_session
from dshsuite.pricing.bills import Totals, total_of

LEDGER_ENTRIES = 1_000


def explain_session(control: HomeControl, session: str, selection: Selection) -> Explanation:
    """Explain the calls of one session and our side calls for it, as its log is indexed."""
    log = logs_by_session(control.index.logs).get(session)
    biller_of(control).update_one(session, log)
    return _explainer(control, selection).explain(session, log)


def explain_sessions(
    control: HomeControl,
    bills: Mapping[str, Totals],
    selection: Selection,
    progress: Callable[[int, Explanation], object],
) -> Explanation:
    """Explain these sessions together, the dearest first. An exception from `progress` cancels it."""
    whole = selected_bills(control, Selection())  # This brings the prices and the bookings up to date.
    logs, explainer = logs_by_session(control.index.logs), _explainer(control, selection)
    prices = explainer.prices
    found, digests = Explanation(prices.currency), Digests(control.cache_file(DIGESTS_FILE), logs)
    for done, session in enumerate(sorted(bills, key=lambda session: -bills[session].spent)):
        progress(done, found)
        log = logs.get(session)
        explain = partial(explainer.explain, session, log)
        if log and bills[session] == whole.get(session):
            stamp = log.path, log.inode, log.offset, bills[session], prices.currency, prices.overrides
            found.add(digests.get(session, sha256(repr(stamp).encode(errors="replace")).hexdigest(), explain))
        else:
            found.add(explain())
    found.breaks.sort(key=lambda each: each.at)
    return found


def selected_bills(
    control: HomeControl, selection: Selection, folder: str | None = None
) -> dict[str, Totals]:
    """Return the totals of each session that has selected calls, in one project's `folder` or in any."""
    logs, totals = logs_by_session(control.index.logs), {}
    for session, items in biller_of(control).bills(logs).items():
        chosen = [item.totals for item in items if selection.includes(item.day, item.provider, item.model)]
        own_folder = (logs[session].summary.header.cwd if session in logs else None) or ""
        if chosen and (folder is None or folder == real_project(control.home, own_folder)):
            totals[session] = total_of(chosen)
    return totals


def subagent_bills(control: HomeControl, session: str, selection: Selection) -> dict[str, Totals]:
    """Return the totals of a session's subagents, at any depth."""
    logs = logs_by_session(control.index.logs)
    headers = [
        log.summary.header for name, log in logs.items() if log.summary.header.parent or name == session
    ]
    below: list[str] = []
    for family in families_of(headers).values():
        depths = dict(family)
        if session in depths:
            for member, depth in family[list(depths).index(session) + 1 :]:
                if depth <= depths[session]:
                    break
                below.append(member)
    bills = selected_bills(control, selection) if below else {}
    return {member: bills[member] for member in below if member in bills}


def advice_on(control: HomeControl, found: Explanation) -> list[Advice]:
    return advise(found, Setup(lambda key: control.config.get(key), partial(_is_installed, control)))


def set_price(control: HomeControl, route: str, typed: str) -> Change:
    """Save a route's prices of input, cached input and output, as typed. The second may be left out."""
    try:
        prices = [float(word.lstrip("$¥")) for word in re.split(r"[\s，]+|,\s", typed.strip())]
    except ValueError:
        prices = []
    if len(prices) not in (2, 3) or not all(0 <= price < math.inf for price in prices):
        raise UsageError(_("Give the prices of input, cached input and output, as 0.15 0.003 0.6."))
    provider, _slash, model = route.partition("/")
    entry = {"provider": provider, "model": model, "currency": biller_of(control).prices.currency}
    rates = {"input": prices[0], "cache_read": prices[-2], "output": prices[-1]}
    listed = [
        {name: value for name, value in each.items() if value is not None}
        for each in control.config.get("prices.models")
    ]
    return control.config.set("prices.models", [*listed, entry | rates])


def _explainer(control: HomeControl, selection: Selection) -> Explainer:
    require_period(selection.since, selection.until)
    biller = biller_of(control)
    return Explainer(biller.prices, biller.bookings, selection, partial(_rebilled_by_us, control))


def _rebilled_by_us(control: HomeControl, session: str) -> set[int]:
    from dshsuite.features.savings.api import latest_entries

    entries = latest_entries(control, LEDGER_ENTRIES, session=session, technique="cache")
    return {entry.rebilled for entry in entries}


def _is_installed(control: HomeControl) -> bool:
    from dshsuite.home.bundled import bundled_profiles
    from dshsuite.home.entry import installed_entry

    return bool(installed_entry(control.home) or bundled_profiles(control.home))
