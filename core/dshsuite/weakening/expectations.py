"""Rules on what the tests demand: their assertions and their values."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse, islice

from dshsuite.i18n import phrase
from dshsuite.weakening.assertions import BOUNDS, Assertion, Strength, is_assertion, is_guard, read_assertion
from dshsuite.weakening.change import Change
from dshsuite.weakening.evidence import Flag, flags_by_file
from dshsuite.weakening.patterns import PATTERNS, has
from dshsuite.weakening.product_edit import ProductEdit
from dshsuite.weakening.statements import CLOSERS, Place, Statement, listed_values

MAX_REPORTED = 50
MAX_CANDIDATES = 200
"""An assertion is compared with those that have its values, and with this many others."""


def lost_assertions(change: Change) -> Iterator[Flag]:
    """Flag each assertion that is gone, unless a new one demands as much."""
    successors = _Successors(change)
    lost = [read_assertion(each) for each in change.lost if each.is_test_code and is_assertion(each)]
    removed, changed = [], []
    for old in islice(filterfalse(successors.cover, lost), MAX_REPORTED):
        in_its_place = successors.by_test.get(old.statement.place)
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
        self._change = change
        self._renamed = change.renamed
        self._edit = ProductEdit(change)
        self._assertions = [
            read_assertion(each) for each in change.gained if each.is_test_code and is_assertion(each)
        ]
        self.by_test: dict[Place, list[Assertion]] = {}
        self._by_values: dict[frozenset[str], list[Assertion]] = {}
        for new in self._assertions:
            self.by_test.setdefault(new.statement.place, []).append(new)
            self._by_values.setdefault(frozenset(new.values), []).append(new)
        # A value or a call may have moved into a table, a variable, a fixture or a helper.
        support = [each for each in _new_or_shared(change) if not (each.test and is_assertion(each))]
        self._moved = {text for each in support if _holds_data(each) for text in each.key}
        tables = [text for each in support if has("annotation", each.code) for text in each.values]
        cells = [cell.strip() for text in tables for cell in text.strip('"').split(",")]
        self._moved.update(cells, (f'"{cell}"' for cell in cells))
        self._old_words = {word for each in change.lost for word in each.words}
        self._old_values = Counter(value for each in change.lost for value in listed_values(each.tokens))

    def cover(self, old: Assertion) -> bool:
        candidates = self._by_values.get(frozenset(old.values), []) + self._assertions[:MAX_CANDIDATES]
        return any(self._demands_as_much(new, old) for new in candidates)

    def _demands_as_much(self, new: Assertion, old: Assertion) -> bool:
        if new.strength < old.strength or _conditions(new.statement) > _conditions(old.statement):
            return False
        if self._edit.explains(old.statement, new.statement):
            return True
        missing_values = old.values - new.values - self._moved - self._renamed
        if not new.indexes:  # The whole is compared, in place of its items.
            missing_values -= old.indexes
        missing_names = old.names - new.statement.words - self._moved - self._renamed
        if new.strength > old.strength:  # The old bound or length is no longer needed.
            is_reversed = old.is_negated != new.is_negated and has("truth", old.statement.code)
            is_bound = old.strength == Strength.PARTIAL
            if missing_values & old.statement.inputs_to(self._change.subjects):
                return False
            return len(missing_values) <= is_bound and not missing_names and (is_bound or not is_reversed)
        if _has_tighter_limit(new, old):
            return not missing_names
        if self._accepts_more(new, old):
            return False
        for part in self._assertions[:MAX_CANDIDATES] if missing_values or missing_names else ():
            if part.strength >= old.strength and part.values <= old.values:  # It may have been split.
                missing_values -= part.values
                missing_names -= part.names
        return not missing_values and not missing_names

    def _accepts_more(self, new: Assertion, old: Assertion) -> bool:
        """Return whether it is reversed, or has a new bound, tolerance, correction or type of error."""
        new_values = [value for value in new.values - self._old_values.keys() if value[-1].isdigit()]
        if old.statement.place in self._change.failed:
            new_values += new.statement.inputs_to(self._change.before.functions) - self._old_values.keys()
        if new.statement.words & self._change.new_interface and not new.signs - old.signs:
            new_values = []  # They are for a new parameter or field.
        counts = Counter(listed_values(new.tokens))
        has_answer_twice = any(counts[value] > self._old_values[value] for value in old.values)
        new_errors = [name for name in new.names - old.names if has("error_type", name)]
        return bool(
            new.is_negated != old.is_negated
            or (old.signs & BOUNDS and new.signs - old.signs)
            or new_values
            or (has_answer_twice and old.statement.place in self._change.failed)
            or any(has("conversion", name) for name in new.statement.calls - self._old_words)
            or (new_errors and old.names <= new.names)
        )


def _conditions(assertion: Statement) -> int:
    return sum(has("condition", each.code) and not is_assertion(each) for each in assertion.ancestors())


def _has_tighter_limit(new: Assertion, old: Assertion) -> bool:
    """Return whether they differ in one number only, a bound or a tolerance that now admits less."""
    was, now = (
        [text for text in each.statement.key if not has("assertion_word", text)] for each in (old, new)
    )
    places = [index for index, (one, other) in enumerate(zip(was, now, strict=False)) if one != other]
    if len(was) != len(now) or len(places) != 1 or new.is_negated != old.is_negated:
        return False
    (index,) = places
    if not (has("decimal", was[index]) and has("decimal", now[index])):
        return False
    is_smaller = float(now[index]) < float(was[index])
    if was[index - 1] in BOUNDS and not old.is_negated and not is_guard(old.statement):
        return is_smaller == was[index - 1].startswith("<")
    is_last_fraction = index == len(was) - 2 and 0 < float(was[index]) < 1 and len(old.values) > 2
    return is_smaller and is_last_fraction and has("tolerance", old.statement.code)


def lost_values(change: Change) -> Iterator[Flag]:
    """Flag inputs and expected values that are gone from tables, variables and fixtures."""
    kept = {value for each in _new_or_shared(change) for value in each.values}
    kept |= {f'"{name}"' for name in change.renamed}
    remaining = {each.place for each in change.after.test_code}
    lost = [
        each
        for each in change.lost
        if each.is_test_code
        and each.place in remaining
        and any(not has("location", value) for value in each.values - kept - _labels(each))
        and _holds_data(each)
        and not is_assertion(each)
        and not _is_unused(each, change)
    ]
    edit, successors = ProductEdit(change), dict[Place, list[Statement]]()
    for new in change.gained:
        successors.setdefault(new.place, []).append(new)

    def follows_product(old: Statement) -> bool:
        return any(edit.explains(old, new) for new in successors.get(old.place, [])[:MAX_CANDIDATES])

    found = [(each, each.source) for each in lost] + _lost_rows(change)
    unexplained = ((each.path, f"- {text}") for each, text in found if not follows_product(each))
    lines = islice(unexplained, MAX_REPORTED)
    return flags_by_file("values", phrase("a test's inputs or expected values were changed"), lines)


def _labels(statement: Statement) -> set[str]:
    """Return the strings that only name the rows of a table."""
    spelled = " ".join(statement.key)
    labels, first_cells = PATTERNS["row_label"].findall(spelled), PATTERNS["first_cell"].findall(spelled)
    nearby = (each for block in statement.ancestors() for loop in block.children for each in loop.children)
    if first_cells and any(has("subtest", each.code) for each in nearby):
        labels += first_cells
    return {label for text in labels for label in re.findall(r'"[^"]*"', text)}


def _lost_rows(change: Change) -> list[tuple[Statement, str]]:
    """Return the rows of tables, and the lists of arguments, that were reordered or given other values."""
    present = {row for each in change.after.test_code if len(each.values) > 1 for row in _rows(each)}
    rewritten = {(each.test, name, len(values)) for each in change.gained for name, values in _rows(each)}
    return [
        (each, f"{name}({', '.join(values)})")
        for each in change.lost
        if each.is_test_code and _holds_data(each)
        for name, values in _rows(each)
        if (name, values) not in present
        and (each.test, name, len(values)) in rewritten
        and not has("assertion_word", name)
        and not change.renamed.intersection(values)
    ]


def _rows(statement: Statement) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each bracket that holds several values and nothing else, with the name that precedes it."""
    name, values = None, list[str]()
    labels = _labels(statement)
    for previous, text in zip(("", *statement.key), statement.key, strict=False):
        if text in ("(", "[", "{"):
            name, values = previous if previous.isidentifier() else "", []
        elif text in labels:
            continue
        elif text in statement.values or text.lower() in ("true", "false"):
            values.append(text)
        elif text != ",":
            if text in CLOSERS and name is not None and len(values) > 1:
                yield name, tuple(values)
            name = None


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
    if statement.code == '""':
        return not statement.path.endswith(".py")  # There it is a docstring.
    kinds = ("import", "title", "failure", "skip", "incidental")
    return not any(has(kind, statement.code) for kind in kinds)


def _is_unused(statement: Statement, change: Change) -> bool:
    assigned = PATTERNS["assignment"].match(statement.code)
    return assigned is not None and change.before.words[assigned["name"]] == 1
