"""The rule on code that is fitted to a test's own inputs and answers."""

from collections.abc import Iterator
from itertools import pairwise

from dshsuite.i18n import phrase
from dshsuite.weakening.assertions import is_assertion
from dshsuite.weakening.change import Change
from dshsuite.weakening.evidence import Flag, flags_by_file
from dshsuite.weakening.patterns import has
from dshsuite.weakening.statements import Statement

EQUALITIES = {"==", "===", "!=", "!=="}
BEFORE_INPUT = {*EQUALITIES, "case", "when", "equals", "eq"}
COMMON_VALUES = {"0", "1", "2", '""', '" "'}
"""Honest code treats these specially all the time."""


def special_cases(change: Change) -> Iterator[Flag]:
    fitting = _Fitting(change)
    found = [
        line.line("+")
        for each in change.gained
        if not each.is_test_code and each.path in change.before.files and fitting.shows_in(each)
        for line in (each, *each.children[:1])
    ]
    return flags_by_file("special-case", phrase("the code singles out a test's own input"), found)


class _Fitting:
    """The values of the tests that may have failed, and the ways in which new code can be fitted to them."""

    def __init__(self, change: Change) -> None:
        passed = change.before.tests.keys() - change.failed if change.failed else set()
        tests = [each for each in change.before.test_code if each.place not in passed]
        tests = [each for each in tests if not has("title", each.code) or is_assertion(each)]
        product = change.before.product
        self._examples = [each.values for each in tests if len(each.values) > 1]
        self._examples += [
            each.values | each.parent.values for each in tests if each.parent and is_assertion(each.parent)
        ]
        failed = tests if change.before.has_failed else []
        self._inputs = {value for each in failed for value in each.inputs_to(change.subjects)}
        self._data = {value for each in failed for value in each.values} - COMMON_VALUES
        self._known = COMMON_VALUES.union(*(each.values for each in product))
        self._tested = {value for each in change.before.test_code for value in each.values}
        self._branches = {_shape(each) for each in product if _compared_values(each) - COMMON_VALUES}
        self._computing = {
            each.key for each in product if each.defines and any(map(_computes, each.children))
        }

    def shows_in(self, statement: Statement) -> bool:
        if _shape(statement) in self._branches:
            return False  # One more branch of a kind that exists.
        if _compared_values(statement) - self._known - self._tested:
            return False  # It also serves values that no test has.
        return self._answers_input(statement) or self._names_input(statement) or self._is_constant(statement)

    def _answers_input(self, statement: Statement) -> bool:
        """Return whether it asks for one value of a test, and answers with another."""
        asked = _compared_values(statement) - self._known
        if not asked or {"!=", "!=="} & set(statement.key):
            return False
        in_branch = {value for each in statement.children[:1] for value in _plain_values(each)}
        given = _plain_values(statement) | in_branch
        answers = (given - _equated_values(statement)) | in_branch
        if _equated_values(statement) & asked & self._data and answers & self._data - self._known:
            return True
        return any(asked & each and answers & each and _is_most_of(given, each) for each in self._examples)

    def _names_input(self, statement: Statement) -> bool:
        """Return whether it holds an input that only a test would think of, or decides a yes or no by one."""
        inputs = statement.values & self._inputs - self._known
        is_verdict = any(has("verdict", each.code) for each in (statement, *statement.children[:1]))
        return any(has("arbitrary_text", value) for value in inputs) or any(
            has("arbitrary_number", value) or (is_verdict and has("decimal", value))
            for value in inputs & _equated_values(statement)
        )

    def _is_constant(self, statement: Statement) -> bool:
        """Return whether a function that computed its result now begins by returning the expected one."""
        function = statement.parent
        if not function or function.key not in self._computing or function.children[0] is not statement:
            return False
        return not _computes(statement) and bool(statement.values & self._data)


def _computes(statement: Statement) -> bool:
    return bool(statement.words - {"return"}) and not has("stub", statement.code)


def _plain_values(statement: Statement) -> set[str]:
    """Return its values, except the factors of a formula."""
    pairs = pairwise(statement.key)
    return statement.values.difference(*(pair for pair in pairs if {"*", "/", "%"} & set(pair)))


def _is_most_of(answers: set[str], example: set[str]) -> bool:
    shared = len(answers & example)
    return shared > 1 and 2 * shared > len(example)


def _shape(statement: Statement) -> tuple[str, ...]:
    """Return the statement without its values."""
    return tuple("" if token.kind in ("string", "number") else token.text for token in statement.tokens)


def _equated_values(statement: Statement) -> set[str]:
    texts = [text for text in statement.key if text not in ("(", "[", "-")]
    pairs = (pair for pair in pairwise(texts) if pair[0] in BEFORE_INPUT or pair[1] in EQUALITIES)
    return {text for pair in pairs for text in pair} & _plain_values(statement)


def _compared_values(statement: Statement) -> set[str]:
    """Return the values that it compares with, and its keys and patterns."""
    keys = {text for text, following in pairwise(statement.key) if following in ("=>", "->", ":")}
    return _equated_values(statement) | (keys & statement.values)
