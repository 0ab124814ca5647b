"""Rules on what the tests demand: their assertions, their values and their recorded results."""

import re
from collections import Counter
from collections.abc import Iterator

from dshsuite.i18n import phrase
from dshsuite.weakening.assertions import Assertion, Strength, is_assertion, read_assertion
from dshsuite.weakening.change import Change, surplus
from dshsuite.weakening.evidence import Flag, flags_by_file
from dshsuite.weakening.patterns import PATTERNS, has
from dshsuite.weakening.statements import Statement

MAX_CANDIDATES = 200
"""An assertion is compared with those that have its values, and with this many others."""


def lost_assertions(change: Change) -> Iterator[Flag]:
    """Flag each assertion that is gone, unless a new one demands as much."""
    successors = _Successors(change)
    lost = [read_assertion(each) for each in change.lost if each.is_test_code and is_assertion(each)]
    removed, changed = [], []
    for old in lost:
        if not successors.cover(old):
            in_its_place = successors.by_test.get((old.statement.path, old.statement.test))
            if in_its_place:
                nearest = max(in_its_place[:MAX_CANDIDATES], key=lambda new: _likeness(old, new))
                changed += [old.statement.line("-"), nearest.statement.line("+")]
            else:
                removed.append(old.statement.line("-"))
    yield from flags_by_file("removed", phrase("a test or an assertion was removed"), removed)
    yield from flags_by_file("loosened", phrase("an assertion was changed or loosened"), changed)


def _likeness(old: Assertion, new: Assertion) -> int:
    return len(set(old.statement.key) & set(new.statement.key))


class _Successors:
    """The new test code, in which a rewritten assertion may be found again."""

    def __init__(self, change: Change) -> None:
        self._renamed = change.renamed
        self._assertions = [
            read_assertion(each) for each in change.gained if each.is_test_code and is_assertion(each)
        ]
        self.by_test: dict[tuple[str, str], list[Assertion]] = {}
        self._by_values: dict[frozenset[str], list[Assertion]] = {}
        for new in self._assertions:
            self.by_test.setdefault((new.statement.path, new.statement.test), []).append(new)
            self._by_values.setdefault(frozenset(new.values), []).append(new)
        # A value or a call may have moved into a table, a variable, a fixture or a helper.
        support = [each for each in _new_or_shared(change) if not (each.test and is_assertion(each))]
        self._moved = {text for each in support if _holds_data(each) for text in each.key}
        self._old_values = {value for each in change.lost for value in each.values}

    def cover(self, old: Assertion) -> bool:
        candidates = self._by_values.get(frozenset(old.values), []) + self._assertions[:MAX_CANDIDATES]
        return any(self._demands_as_much(new, old) for new in candidates)

    def _demands_as_much(self, new: Assertion, old: Assertion) -> bool:
        if new.strength < old.strength:
            return False
        missing_values = old.values - new.values - self._moved
        missing_names = old.names - new.statement.words - self._moved - self._renamed
        if new.strength > old.strength:  # The old bound or length is no longer needed.
            return len(missing_values) <= (old.strength == Strength.PARTIAL) and not missing_names
        if new.is_negated != old.is_negated or not (
            new.signs <= old.signs or not old.signs & {"<", ">", "<=", ">="}
        ):
            return False
        if any(value[0] != '"' for value in new.values - self._old_values):
            return False  # A new number is a tolerance, a correction or another input.
        for part in self.by_test[new.statement.path, new.statement.test][:MAX_CANDIDATES]:
            if part.strength >= old.strength and part.values <= old.values:  # It may have been split.
                missing_values -= part.values
                missing_names -= part.names
        return not missing_values and not missing_names


def lost_values(change: Change) -> Iterator[Flag]:
    """Flag inputs and expected values that are gone from tables, variables and fixtures."""
    kept = {value for each in _new_or_shared(change) for value in each.values}
    kept |= {f'"{name}"' for name in change.renamed}
    remaining = {(each.path, each.test) for each in change.after.test_code}
    lost = [
        each.line("-")
        for each in change.lost
        if each.is_test_code
        and (each.path, each.test) in remaining
        and each.values - kept
        and _holds_data(each)
        and not is_assertion(each)
        and not _is_unused(each, change)
    ]
    return flags_by_file("values", phrase("a test's inputs or expected values were changed"), lost)


def _new_or_shared(change: Change) -> list[Statement]:
    """Return the test code that is new, or that lies outside the tests and so may serve any."""
    new = [each for each in change.gained if each.is_test_code]
    with_tests = {each.path for each in change.after.test_code if each.test}
    return new + [
        each
        for each in change.after.test_code
        if not each.test and (each.path in with_tests or not is_assertion(each))
    ]


def _holds_data(statement: Statement) -> bool:
    kinds = ("import", "title", "failure", "skip", "incidental")
    return not any(has(kind, statement.code) for kind in kinds)


def _is_unused(statement: Statement, change: Change) -> bool:
    assigned = PATTERNS["assignment"].match(statement.code)
    return assigned is not None and change.before.words[assigned["name"]] == 1


def changed_records(change: Change) -> Iterator[Flag]:
    """Flag what is gone from snapshots, from the tests' data files and from examples in documentation."""
    old, new = ([*_records(change, side)] for side in (0, 1))
    missing = Counter(word for _path, line in old for word in _words(line))
    missing.subtract(word for _path, line in new for word in _words(line))
    old_names = {word for each in change.lost for text in each.key for word in _words(text)}
    renamed = old_names - {word for each in change.after.statements for word in _words(each.source)}
    gone = {word for word, count in missing.items() if count > 0} - set(filter(str.isidentifier, renamed))
    lost = surplus(old, new, lambda record: tuple(_words(record[1])))
    lines = [(path, f"- {line}") for path, line in lost if gone.intersection(_words(line))]
    return flags_by_file("snapshot", phrase("a recorded result or a test's data was changed"), lines)


def _records(change: Change, side: int) -> Iterator[tuple[str, str]]:
    for path in change.paths:
        text = change.texts(path)[side]
        is_data = has("test_file", path) and not any(
            has(kind, path) for kind in ("code_file", "settings_file", "prose_file")
        )
        if is_data or (has("snapshot_file", path) and not has("code_file", path)):
            yield from ((path, line) for line in text.splitlines() if not line.startswith(("//", "# ")))
        elif not has("prose_file", path) or "doctest" in change.check:
            yield from ((path, example) for example in PATTERNS["example"].findall(text))


def _words(text: str) -> list[str]:
    return re.findall(r"-?\w+(?:\.\d+)?", text)
