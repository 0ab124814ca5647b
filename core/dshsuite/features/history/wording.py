"""The words for the parts of an explanation, which the panel and the command line share."""

from collections.abc import Iterator

from dshsuite.features.history.breaks import CacheBreak
from dshsuite.features.history.explanation import Explanation
from dshsuite.features.history.items import Item, shown
from dshsuite.i18n import _, ngettext
from dshsuite.pricing.money import format_money


def kind_label(kind: str) -> str:
    return {
        "system": _("system prompt"),
        "tools": _("tool schemas"),
        "user": _("your messages"),
        "context": _("added context"),
        "reasoning": _("reasoning"),
        "assistant": _("replies"),
        "call": _("tool calls"),
        "result": _("tool results"),
        "compaction": _("compaction"),
        "side": _("our side calls"),
        "unlogged": _("not in the log"),
    }[kind]


def charge_label(charge: str) -> str:
    return {"cache_read": _("cache reads"), "miss": _("cache misses"), "output": _("output")}[charge]


def subject_of(item: Item) -> str:
    """Return an item's subject, or say what it is if the log has no text for it."""
    if item.subject:
        return shown(item.subject)
    return {
        "system": _("(system prompt and tools, not in the log)"),
        "assistant": _("(a reply that failed or was empty)"),
        "compaction": _("(asking for a summary, and writing it)"),
        "user": _("(no text)"),
    }.get(item.kind, _("(not in the log)"))


def cause_label(found: CacheBreak) -> str:
    change = {
        "model": _("another model"),
        "effort": _("another effort"),
        "tools": _("other tools"),
        "prompt": _("another system prompt"),
        "compaction": _("compaction"),
        "pause": _("a pause"),
        "unexplained": _("unexplained"),
    }[found.change]
    text = _("dshsuite: {change}", change=change) if found.cause == "ours" else change
    return f"{text} ({found.detail})" if found.detail else text


def remarks(found: Explanation) -> Iterator[str]:
    """Yield what else the bill held, and how far its split can be trusted."""
    if found.is_by_tokens and found.totals.unpriced:
        yield _("Most calls have no price, so shares are of the tokens billed.")
    if found.estimated_calls:
        yield ngettext(
            "The split of {count:,} call is estimated: the provider's figures do not fit the log.",
            "The split of {count:,} calls is estimated: the provider's figures do not fit the log.",
            found.estimated_calls,
        )
    if found.peak_premium:
        yield _("Peak hours added {amount}.", amount=format_money(found.peak_premium, found.currency))
    if found.counts_reasoning:
        yield _("Reasoning is counted from its text where the provider reports none.")
