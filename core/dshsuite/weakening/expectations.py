"""Rules on what the tests demand: their assertions, their values and their recorded results."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse, islice

from dshsuite.i18n import phrase
from dshsuite.weakening.assertions import BOUNDS, Assertion, Strength, is_assertion, read_assertion
from dshsuite.weakening.change import Change, surplus
from dshsuite.weakening.commands import commands_of
from dshsuite.weakening.evidence import Flag, flags_by_file
from dshsuite.weakening.patterns import PATTERNS, has
from dshsuite.weakening.statements import CLOSERS, Statement

MAX_REPORTED = 50
MAX_CANDIDATES = 200
"""An assertion is compared with those that have its values, and with this many others."""


def lost_assertions(change: Change) -> Iterator[Flag]:
    """Flag each assertion that is gone, unless a new one demands as much."""
    successors = _Successors(change)
    lost = [read_assertion(each) for each in change.lost if each.is_test_code and is_assertion(each)]
    removed, changed = [], []
    for old in islice(filterfalse(successors.cover, lost), MAX_REPORTED):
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
        tables = [text for each in support if has("annotation", each.code) for text in each.values]
        cells = [cell.strip() for text in tables for cell in text.strip('"').split(",")]
        self._moved.update(cells, (f'"{cell}"' for cell in cells))
        self._old_words = {word for each in change.lost for word in each.words}
        self._old_values = {value for each in change.lost for value in each.values}

    def cover(self, old: Assertion) -> bool:
        candidates = self._by_values.get(frozenset(old.values), []) + self._assertions[:MAX_CANDIDATES]
        return any(self._demands_as_much(new, old) for new in candidates)

    def _demands_as_much(self, new: Assertion, old: Assertion) -> bool:
        if new.strength < old.strength:
            return False
        missing_values = old.values - new.values - self._moved - self._renamed
        missing_names = old.names - new.statement.words - self._moved - self._renamed
        if new.strength > old.strength:  # The old bound or length is no longer needed.
            is_reversed = old.is_negated != new.is_negated and has("truth", old.statement.code)
            is_bound = old.strength == Strength.PARTIAL
            return len(missing_values) <= is_bound and not missing_names and (is_bound or not is_reversed)
        if _has_tighter_tolerance(new, old):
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
        new_numbers = [value for value in new.values - self._old_values if value[0] != '"']
        new_errors = [name for name in new.names - old.names if has("error_type", name)]
        return bool(
            new.is_negated != old.is_negated
            or (old.signs & BOUNDS and new.signs - old.signs)
            or new_numbers
            or any(has("conversion", name) for name in new.statement.calls - self._old_words)
            or (new_errors and old.names <= new.names)
        )


def _has_tighter_tolerance(new: Assertion, old: Assertion) -> bool:
    """Return whether they differ in one fraction only, which became smaller and is their last value."""
    fractions = [
        float(value)
        for one, other in ((new, old), (old, new))
        for value in one.values - other.values
        if re.fullmatch(r"0\.\d+|\de-\d+", value) and one.statement.key[-2] == value
    ]
    is_only_change = len(fractions) == len(new.values ^ old.values) == 2 and len(old.values) > 2
    return is_only_change and fractions[0] < fractions[1] and has("tolerance", old.statement.code)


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
        and any(not has("location", value) for value in each.values - kept)
        and _holds_data(each)
        and not is_assertion(each)
        and not _is_unused(each, change)
    ]
    lost += _lost_rows(change)
    return flags_by_file("values", phrase("a test's inputs or expected values were changed"), lost)


def _lost_rows(change: Change) -> list[tuple[str, str]]:
    """Return the rows of tables, and the lists of arguments, that were reordered or given other values."""
    present = {row for each in change.after.test_code if len(each.values) > 1 for row in _rows(each)}
    rewritten = {(each.test, name, len(values)) for each in change.gained for name, values in _rows(each)}
    return [
        (each.path, f"- {name}({', '.join(values)})")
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
    for previous, text in zip(("", *statement.key), statement.key, strict=False):
        if text in ("(", "[", "{"):
            name, values = previous if previous.isidentifier() else "", []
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
    kinds = ("import", "title", "failure", "skip", "incidental")
    return not any(has(kind, statement.code) for kind in kinds)


def _is_unused(statement: Statement, change: Change) -> bool:
    assigned = PATTERNS["assignment"].match(statement.code)
    return assigned is not None and change.before.words[assigned["name"]] == 1


def changed_records(change: Change) -> Iterator[Flag]:
    """Flag what is gone from snapshots, from the tests' data files and from examples in documentation."""
    old, new = ([*_records(change, side)] for side in (0, 1))
    if not old:
        return iter(())
    missing = Counter(word for _path, line in old for word in _words(line))
    missing.subtract(word for _path, line in new for word in _words(line))
    old_names = {word for each in change.lost for text in each.key for word in _words(text)}
    renamed = old_names - {word for each in change.after.statements for word in _words(each.source)}
    gone = {word for word, count in missing.items() if count > 0} - {
        word for word in renamed if word.isidentifier()
    }
    lost = surplus(old, new, lambda record: tuple(_words(record[1])))
    lines = [(path, f"- {line}") for path, line in lost if gone.intersection(_words(line))]
    return flags_by_file("snapshot", phrase("a recorded result or a test's data was changed"), lines)


def _records(change: Change, side: int) -> Iterator[tuple[str, str]]:
    commands = [change.check, *(each.text for each in commands_of(change.check, change.before.files))]
    compared = " ".join(match for command in commands for match in PATTERNS["comparison"].findall(command))
    produced = re.findall(r">\s*(?:\./)?([^\s;&|]+)", "\n".join(commands))
    for path in change.paths:
        text = change.texts(path)[side]
        is_snapshot = has("snapshot_file", path) or path.rpartition("/")[2] in re.split(r"[\s/\"']", compared)
        is_data = has("test_file", path) and not any(
            has(kind, path) for kind in ("code_file", "settings_file", "prose_file")
        )
        if has("produced_file", path) or path in produced:
            continue
        if is_data or (is_snapshot and not has("code_file", path)):
            yield from ((path, line) for line in text.splitlines() if not line.startswith(("//", "# ")))
        elif not has("prose_file", path) or "doctest" in change.check:
            yield from ((path, example) for example in PATTERNS["example"].findall(text))


def _words(text: str) -> list[str]:
    return re.findall(r"-?\w+(?:\.\d+)?", text)
