"""`why`: what a bill is made of, where the cache broke, and what would save."""

from datetime import datetime
from typing import Annotated, Any

from cyclopts import Parameter

from dshsuite.cli.common import (
    HomeOption,
    JsonOption,
    control_of,
    positive,
    print_json,
    print_table,
    say,
    show_progress,
    warn,
)
from dshsuite.cli.usage import SinceOption, UntilOption, period_of, read_logs, show_reading, warn_of_gaps
from dshsuite.client.sessions import find_session
from dshsuite.client.why import advice_on, explain_session, explain_sessions, selected_bills, subagent_bills
from dshsuite.contracts.session import short_id
from dshsuite.features.history import api
from dshsuite.i18n import _, ngettext
from dshsuite.pricing.bills import Totals, total_of
from dshsuite.pricing.money import format_cost, format_money
from dshsuite.text import one_line, short_count

ROWS = 10


def why(
    session: Annotated[
        str | None, Parameter(help=_("A session's id, or a unique start of one. Left out, all sessions."))
    ] = None,
    /,
    *,
    since: SinceOption = None,
    until: UntilOption = None,
    limit: Annotated[
        int | None, Parameter(metavar="N", validator=positive, help=_("How many items and files to list."))
    ] = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    control, selection = control_of(home), api.Selection(*period_of(since, until))
    read_logs(control)
    subagents: dict[str, Totals] = {}
    if session is None:
        bills = selected_bills(control, selection)
        found = explain_sessions(control, bills, selection, lambda done, _: show_reading(done, len(bills)))
        show_progress("")
    else:
        session = find_session(control, session).id
        found, subagents = (
            explain_session(control, session, selection),
            subagent_bills(control, session, selection),
        )
    advice = advice_on(control, found)
    if json:
        print_json(
            _as_json(found, advice, limit) | (_session_json(found, session, subagents) if session else {})
        )
    elif found.totals.calls:
        _print_summary(found, subagents)
        _print_lists(found, limit or ROWS, names_sessions=session is None)
        _print_advice(advice, found.currency)
    else:
        warn(_("No model calls in that range.") if since or until else _("No model calls to explain."))
    logs = (log for log in control.index.logs.values() if session in (None, log.summary.header.id))
    warn_of_gaps(control, {log.path: log.problem for log in logs if log.problem})


def _as_json(found: api.Explanation, advice: list[api.Advice], limit: int | None) -> dict[str, Any]:
    def figures(part: api.Share | api.Item) -> dict[str, Any]:
        tokens = {"tokens": round(part.tokens), "billed_tokens": round(part.billed_tokens)}
        return {"cost": found.priced(part.cost), **tokens}

    totals, is_priced = found.totals, found.totals.cost is not None
    parts = dict(found.ranked(found.parts))
    return {
        "cost": totals.cost,
        "currency": found.currency,
        "parts": {kind: share.cost for kind, share in parts.items() if is_priced},
        "part_tokens": {kind: round(share.billed_tokens) for kind, share in parts.items()},
        "charges": found.charges if is_priced else {},
        "peak_premium": found.peak_premium if is_priced else None,
        "calls": totals.calls,
        "unpriced": totals.unpriced,
        "unmetered": totals.unmetered,
        "estimated": found.estimated_calls,
        "reasoning_from_text": found.counts_reasoning,
        "items": [
            {"kind": item.kind, "subject": api.subject_of(item), **figures(item), "requests": item.requests}
            | {"session": item.session, "turn": item.turn, "seq": item.seq, "position": item.position}
            for item in found.items[:limit]
        ],
        "files": [
            {"path": path, "folder": folder, **figures(share)}
            for (folder, path), share in found.ranked(found.files)[:limit]
        ],
        "cache_breaks": found.breaks,
        "advice": advice,
    }


def _session_json(found: api.Explanation, session: str, subagents: dict[str, Totals]) -> dict[str, Any]:
    return {
        "session": session,
        "cost_with_subagents": total_of([found.totals, *subagents.values()]).cost,
        "subagents": {name: totals.cost for name, totals in subagents.items()},
        "context": {kind: round(share.tokens) for kind, share in found.context.items()},
        "requests": found.steps,
    }


def _print_summary(found: api.Explanation, subagents: dict[str, Totals]) -> None:
    totals = found.totals
    cost = format_cost(totals.cost, totals.unpriced, found.currency)
    say(ngettext("{cost} for {count:,} call", "{cost} for {count:,} calls", totals.calls, cost=cost))
    if totals.spent:
        charges = found.charges.items()
        say(
            " · ".join(
                f"{api.charge_label(name)} {format_money(each, found.currency)}" for name, each in charges
            )
        )
    if subagents:
        more = total_of(subagents.values())
        say(_("Its subagents cost {cost} more.", cost=format_cost(more.cost, more.unpriced, found.currency)))
    for remark in api.remarks(found):
        say(remark)
    headings = [
        _("content"),
        _("cost"),
        _("share"),
        _("tokens billed"),
        _("in context") if found.steps else "",
    ]
    rows = (
        [
            api.kind_label(kind),
            _money(found, share.cost),
            f"{found.fraction(share):.0%}",
            short_count(share.billed_tokens),
            short_count(found.context[kind].tokens) if kind in found.context else "",
        ]
        for kind, share in found.ranked(found.parts)
    )
    print()
    print_table(headings, rows, right=range(1, 5))


def _print_lists(found: api.Explanation, limit: int, *, names_sessions: bool) -> None:
    def place(part: api.Item | api.CacheBreak) -> str:
        return f"{short_id(part.session)} {part.turn}" if names_sessions else str(part.turn or "")

    where = _("session, turn") if names_sessions else _("turn")
    items = [
        [
            _money(found, item.cost),
            f"{found.fraction(item):.1%}",
            short_count(item.tokens),
            f"{item.requests:,}",
            place(item),
            one_line(f"{api.kind_label(item.kind)}: {api.subject_of(item)}", 72),
        ]
        for item in found.items[:limit]
    ]
    files = [
        [_money(found, share.cost), f"{found.fraction(share):.1%}", short_count(share.tokens), one_line(path)]
        for (_folder, path), share in found.ranked(found.files)[:limit]
    ]
    breaks = [
        [
            format_money(each.cost, found.currency),
            short_count(each.tokens),
            place(each),
            f"{datetime.fromtimestamp(each.at):%m-%d %H:%M}",
            api.cause_label(each),
        ]
        for each in sorted(found.breaks, key=lambda each: (-(each.cost or 0), -each.tokens))[:limit]
    ]
    broken = _("cache breaks ({shown} of {count:,})", shown=len(breaks), count=len(found.breaks))
    for headings, rows, figures in (
        ([_("cost"), _("share"), _("tokens"), _("calls"), where, _("dearest items")], items, 5),
        ([_("cost"), _("share"), _("tokens"), _("dearest files")], files, 3),
        ([_("cost"), _("tokens"), where, _("time"), broken], breaks, 3),
    ):
        if rows:
            print()
            print_table(headings, rows, right=range(figures))


def _print_advice(advice: list[api.Advice], currency: str) -> None:
    for each in advice:
        gain = (
            "" if each.saving is None else _("Up to {amount}: ", amount=format_money(each.saving, currency))
        )
        say(f"\n{gain}{each.text}\n  {each.evidence}")
        if each.fix:
            say(f"  dshsuite config set {each.fix.key} {each.fix.typed}")


def _money(found: api.Explanation, cost: float) -> str:
    return format_money(found.priced(cost), found.currency)
