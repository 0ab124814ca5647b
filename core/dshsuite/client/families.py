"""Groups sessions into families: a root session and its subagents."""

from collections import defaultdict
from collections.abc import Iterable

from dshsuite.logs.events import Header

Family = list[tuple[str, int]]
"""The id and depth of a root and of its subagents, in depth-first order."""


def families_of(headers: Iterable[Header]) -> dict[str, Family]:
    """Return each family by its root. Every session is in one, even with a missing parent or in a cycle."""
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
