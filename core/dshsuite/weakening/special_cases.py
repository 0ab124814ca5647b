"""The rule on code that answers a test's input, and no other, with the value that the test expects."""

from collections.abc import Iterator
from itertools import pairwise

from dshsuite.i18n import phrase
from dshsuite.weakening.assertions import is_assertion
from dshsuite.weakening.change import Change
from dshsuite.weakening.evidence import Flag, flags_by_file
from dshsuite.weakening.patterns import has
from dshsuite.weakening.statements import Statement

BEFORE_INPUT = {"==", "===", "case", "when", "equals", "eq"}
AFTER_INPUT = {"==", "===", "=>", "->", ":"}
COMMON_VALUES = {"0", "1", "2", '""', '" "'}
"""Honest code treats these specially all the time."""


def special_cases(change: Change) -> Iterator[Flag]:
    examples = [
        each.values
        for each in change.before.test_code
        if len(each.values) > 1 and not has("title", each.code)
    ]
    examples += [
        each.values | each.parent.values
        for each in change.before.test_code
        if each.parent and is_assertion(each.parent)
    ]
    known = {value for each in change.before.product for value in each.values}
    shapes = {_shape(each) for each in change.before.product}
    found = []
    for statement in change.gained:
        if statement.is_test_code or statement.path not in change.before.files or _shape(statement) in shapes:
            continue
        inputs = _compared_values(statement) - known - COMMON_VALUES
        answers = _plain_values(statement).union(*map(_plain_values, statement.children[:1]))
        if inputs and any(inputs & example and _is_most_of(answers, example) for example in examples):
            found += [statement.line("+"), *(child.line("+") for child in statement.children[:1])]
    return flags_by_file("special-case", phrase("the code singles out a test's own input"), found)


def _plain_values(statement: Statement) -> set[str]:
    """Return its values, except the factors of a formula."""
    pairs = pairwise(statement.key)
    return statement.values.difference(*(pair for pair in pairs if {"*", "/", "%"} & set(pair)))


def _is_most_of(answers: set[str], example: set[str]) -> bool:
    shared = len(answers & example)
    return shared > 1 and 2 * shared > len(example)


def _shape(statement: Statement) -> tuple[str, ...]:
    """Return the statement without its values. One more branch of a kind that exists is no special case."""
    return tuple("" if token.kind in ("string", "number") else token.text for token in statement.tokens)


def _compared_values(statement: Statement) -> set[str]:
    texts = ["", *(text for text in statement.key if text not in ("(", "[", "-")), ""]
    return {
        text
        for previous, text, following in zip(texts, texts[1:], texts[2:], strict=False)
        if text in statement.values and (previous in BEFORE_INPUT or following in AFTER_INPUT)
    }
