"""The lists of the Why view. Their lines share one shape, so that one table shows them all."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple, Self

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from dshsuite.features.history.api import (
    Advice,
    CacheBreak,
    Explanation,
    Item,
    Share,
    Step,
    cause_label,
    kind_label,
    subject_of,
)
from dshsuite.i18n import _
from dshsuite.pricing.bills import Totals
from dshsuite.pricing.money import format_cost, format_money
from dshsuite.text import one_line, short_count
from dshsuite_tui.widgets.charts import bar
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import AS_SHOWN, Column

BAR_CELLS = 10


@dataclass(frozen=True)
class Narrowing:
    """The items whose `attribute` has this value."""

    attribute: str
    value: object
    title: str

    def keeps(self, item: Item) -> bool:
        return bool(getattr(item, self.attribute) == self.value)


@dataclass(frozen=True, slots=True)
class Line:
    key: Hashable
    name: str
    note: str
    cost: str
    weight: float
    """What its bar measures."""
    tokens: float
    calls: int
    target: str | Narrowing | Item | CacheBreak | Advice
    """What Enter opens or applies. A string is a session's id."""
    detail: str = ""


class Scale(NamedTuple):
    """What the lines of one list are drawn against."""

    full_bar: float = 0
    whole_bill: float = 0
    widest_note: int = 0

    @classmethod
    def of(cls, lines: Sequence[Line], whole_bill: float) -> Self:
        widest_note = max(map(cell_len, {line.note for line in lines}), default=0)
        return cls(max((line.weight for line in lines), default=0), whole_bill, widest_note)


def columns(scale: Callable[[], Scale]) -> list[Column[Line]]:
    def name(line: Line) -> Content:
        width = scale().widest_note
        return Content.assemble((set_cell_size(line.note, width and width + 2), MUTED), line.name)

    def share(line: Line) -> Content:
        return Content.styled(bar(line.weight / (scale().full_bar or 1), BAR_CELLS), "$primary")

    def percent(line: Line) -> str:
        whole = scale().whole_bill
        return f"{line.weight / whole:.1%}" if line.weight and whole else ""

    def tokens(line: Line) -> str:
        return short_count(line.tokens) if line.tokens else ""

    def calls(line: Line) -> str:
        return f"{line.calls:,}" if line.calls else ""

    return [
        Column(_("name"), name, 40, grow=1, order=AS_SHOWN),
        Column(_("cost"), attrgetter("cost"), 8, right=True, order=attrgetter("weight")),
        Column(_("share"), percent, 6, right=True),
        Column("", share, BAR_CELLS, minor=2),
        Column(_("tokens"), tokens, 6, right=True, order=attrgetter("tokens")),
        Column(_("calls"), calls, 6, right=True, minor=1, order=attrgetter("calls")),
    ]


def session_lines(
    bills: Mapping[str, Totals], currency: str, name_of: Callable[[str], str]
) -> Iterator[Line]:
    by_tokens = not any(totals.spent for totals in bills.values())
    for session, totals in sorted(bills.items(), key=lambda pair: (-pair[1].spent, -pair[1].tokens)):
        cost = format_cost(totals.cost, totals.unpriced, currency)
        weight = totals.tokens if by_tokens else totals.spent
        yield Line(session, name_of(session), "", cost, weight, totals.tokens, totals.calls, session)


def turn_lines(found: Explanation) -> Iterator[Line]:
    steps, added = defaultdict[int, list[Step]](list), defaultdict[int, Share](Share)
    for step in found.steps:
        steps[step.turn].append(step)
    for item in found.items:
        added[item.turn].add(item)
    for turn, made in steps.items():
        cost, tokens = sum(step.cost or 0 for step in made), sum(step.prompt + step.output for step in made)
        unpriced = sum(step.cost is None for step in made)
        shown = format_cost(None if unpriced == len(made) else cost, unpriced, found.currency)
        detail = _(
            "This turn added {tokens} tokens to the context. They have cost {cost}, here and in later turns.",
            tokens=short_count(added[turn].tokens),
            cost=_money(found, added[turn].cost),
        )
        opening = subject_of(found.openings[turn]) if turn in found.openings else ""
        target = Narrowing("turn", turn, _("turn {turn}", turn=turn))
        weight = tokens if found.is_by_tokens else cost
        yield Line(turn, opening, str(turn), shown, weight, tokens, len(made), target, detail)


def item_lines(found: Explanation, items: Iterable[Item]) -> Iterator[Line]:
    for item in items:
        detail = _(
            "{output} to write, {miss} to send uncached, {read} to read from the cache.",
            output=format_money(item.output, found.currency),
            miss=format_money(item.miss, found.currency),
            read=format_money(item.cache_read, found.currency),
        )
        yield Line(
            (item.session, item.seq, item.position, item.kind, item.subject, item.at),
            subject_of(item),
            kind_label(item.kind),
            _money(found, item.cost),
            found.weight(item),
            item.tokens,
            item.requests,
            item,
            f"{_place(item)} {detail if item.cost else ''}".strip(),
        )


def content_lines(found: Explanation) -> Iterator[Line]:
    for kind, share in found.ranked(found.parts):
        held = found.context[kind].tokens if kind in found.context else 0
        detail = _("The context holds {tokens} tokens of this now.", tokens=short_count(held))
        target = Narrowing("kind", kind, kind_label(kind))
        figures = _money(found, share.cost), found.weight(share), share.billed_tokens, 0
        yield Line(kind, target.title, "", *figures, target, detail if found.steps else "")


def file_lines(found: Explanation) -> Iterator[Line]:
    for (folder, path), share in found.ranked(found.files):
        figures = _money(found, share.cost), found.weight(share), share.tokens, 0
        detail = _("{count:,} calls and results, in {folder}", count=share.count, folder=one_line(folder))
        yield Line(
            (folder, path), one_line(path), "", *figures, Narrowing("path", path, one_line(path)), detail
        )


def break_lines(found: Explanation) -> Iterator[Line]:
    for each in found.breaks:
        weight = each.tokens if found.is_by_tokens else each.cost or 0
        figures = format_money(each.cost, found.currency), weight, each.tokens, 0
        detail = _("{route} billed {tokens} tokens again.", route=each.route, tokens=short_count(each.tokens))
        moment = f"{datetime.fromtimestamp(each.at):%m-%d %H:%M}"
        name = one_line(cause_label(each))
        yield Line((each.session, each.seq), name, moment, *figures, each, f"{_place(each)} {detail} {name}")


def advice_lines(found: Explanation, advice: Iterable[Advice], enter: str) -> Iterator[Line]:
    for each in advice:
        action = ""
        if each.fix:
            action = _(
                "{key} sets {setting} to {value}.", key=enter, setting=each.fix.key, value=each.fix.typed
            )
        elif each.kind == "unpriced":
            action = _("{key} asks for its prices.", key=enter)
        figures = (
            format_money(each.saving, found.currency),
            0 if found.is_by_tokens else each.saving or 0,
            0,
            0,
        )
        detail = f"{each.text} {each.evidence} {action}"
        yield Line(
            (each.kind, each.subject), each.text, _("setting") if action else "", *figures, each, detail
        )


def _money(found: Explanation, cost: float) -> str:
    return format_money(found.priced(cost), found.currency)


def _place(part: Item | CacheBreak) -> str:
    moment = f"{datetime.fromtimestamp(part.at):%Y-%m-%d %H:%M}"
    return _("Turn {turn}, {time}.", turn=part.turn, time=moment) if part.turn else ""
