"""Tells a test that follows a deliberate change of the product from one that was fitted to a fault."""

import re
from collections import Counter

from dshsuite.weakening.change import Change
from dshsuite.weakening.patterns import has
from dshsuite.weakening.statements import Statement


class ProductEdit:
    """The words and values that the product lost and gained, which a test may follow."""

    def __init__(self, change: Change) -> None:
        self._failed = change.failed
        self._lost, self._gained = (
            Counter(part for each in side if not each.is_test_code for part in _parts(each))
            for side in (change.lost, change.gained)
        )

    def explains(self, old: Statement, new: Statement) -> bool:
        """Return whether a test's statement changed just as the product did, word for word."""
        before, after = Counter(_parts(old)), Counter(_parts(new))
        gone, come = before - after, after - before
        if not (gone and come) or any(self._gained[part] <= self._lost[part] for part in come):
            return False
        if old.place in self._failed:  # Its numbers were wrong before, so that a match would be chance.
            if any(part[-1].isdigit() for part in gone + come):
                return False
        elif self._failed and all(has("error_type", part) for part in gone + come):
            return True
        return all(self._lost[part] > self._gained[part] for part in gone)


def _parts(statement: Statement) -> list[str]:
    """Return its tokens, with each string split into its words and signs."""
    return [
        part
        for token in statement.tokens
        for part in (re.findall(r"\w+|\S", token.text) if token.kind == "string" else [token.text])
    ]
