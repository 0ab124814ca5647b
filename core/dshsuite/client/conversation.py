"""The words and figures of a conversation, which the panel and `dshsuite show` share."""

from dshsuite.client import HomeControl
from dshsuite.client.billing import biller_of
from dshsuite.i18n import _, ngettext
from dshsuite.logs.transcript import ToolUse, TurnHeading, Utterance
from dshsuite.pricing.bills import Totals
from dshsuite.pricing.money import format_cost
from dshsuite.text import date_and_time, one_line, short_duration


class TurnBills:
    """Prices the turns of one session, so that they add up to its cost. Subagents have their own."""

    def __init__(self, control: HomeControl, session: str) -> None:
        self._biller = biller_of(control)
        self._session = session

    def totals_of(self, turn: TurnHeading) -> Totals:
        return self._biller.of_span(self._session, turn.usage, turn.at, turn.until)

    def describe(self, turn: TurnHeading) -> str:
        """Return a turn's heading: its number, its start, how long it took and what it cost."""
        parts = [_("Turn {number}", number=turn.turn), date_and_time(turn.at)]
        if turn.steps:
            parts.append(ngettext("{count} step", "{count} steps", turn.steps))
        if turn.ended_at is not None:
            parts.append(short_duration(turn.ended_at - turn.at))
        totals = self.totals_of(turn)
        if turn.is_inherited:
            parts.append(_("from before the fork"))
        elif totals.calls:
            parts.append(format_cost(totals.cost, totals.unpriced, self._biller.prices.currency))
        return " · ".join(parts)


def outcome_of(use: ToolUse) -> str:
    """Return how a call ended, in a few words."""
    if use.result is None:
        return _("no result yet")
    if use.failure:
        return one_line(use.failure, 80)
    signs, statuses = [line[:1] for line in use.diff()], [status for status, _text in use.todos()]
    if signs:
        return f"+{signs.count('+')} −{signs.count('-')}"
    if statuses:
        return _("{done} of {count} done", done=statuses.count("completed"), count=len(statuses))
    text = use.result.text.strip()
    if not text:
        return _("no output")
    if "\n" not in text and len(text) <= 30:
        return one_line(text)
    return ngettext("{count} line", "{count} lines", text.count("\n") + 1)


def label_of(said: Utterance) -> str:
    """Return the word for who spoke, or for what kind of remark this is."""
    labels = {
        "user": _("you"),
        "queued": _("you, not taken up yet"),
        "assistant": _("agent"),
        "reasoning": _("thinking"),
        "failure": _("failure"),
        "route": _("route"),
        "ending": _("cut short"),
    }
    return labels.get(said.kind) or f"{_('context')} ({one_line(said.source, 40)})"
