"""Which session is whose subagent."""

from collections import defaultdict
from collections.abc import Iterable

from dshsuite.logs.events import Header

Family = list[tuple[str, int]]
"""A root and its subagents, each followed by its own, with their depths."""


def families_of(headers: Iterable[Header]) -> dict[str, Family]:
    """By root. Every session is in one, even if its parent is missing or descends from it."""
    oldest_first = sorted(headers, key=lambda header: (header.created_at, header.id))
    unplaced = {header.id for header in oldest_first}
    roots, children = [], defaultdict(list)
    for header in oldest_first:
        if header.parent and header.parent in unplaced:
            children[header.parent].append(header.id)
        else:
            roots.append(header.id)
    families: dict[str, Family] = {}
    for root in (*roots, *children):  # Parents that no root leads to are in a cycle, or below one.
        family, waiting = [], [(root, 0)]
        while waiting:
            session, depth = member = waiting.pop()
            if session in unplaced:
                unplaced.remove(session)
                family.append(member)
                waiting += [(child, depth + 1) for child in reversed(children.get(session, ()))]
        if family:
            families[root] = family
    return families
