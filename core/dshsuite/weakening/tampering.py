"""Rules on the tests that failed: one counts as mended only if it still makes the same experiment."""

from collections import Counter
from collections.abc import Iterator

from dshsuite.i18n import phrase
from dshsuite.weakening.assertions import is_assertion
from dshsuite.weakening.change import Change
from dshsuite.weakening.evidence import Flag, flags_by_file
from dshsuite.weakening.patterns import has
from dshsuite.weakening.statements import Statement

MAX_STATEMENTS = 200
"""Only this much of one test is followed."""


def tampered_tests(change: Change) -> Iterator[Flag]:
    """Flag a test that failed and now doctors its result, reorders its steps or leaves out the code."""
    lines, unused = [], _unused_subjects(change)
    lost = set(change.lost)
    for place in sorted(change.failed):
        old, new = change.before.tests[place], change.after.tests.get(place, [])
        if [each.key for each in old] != [each.key for each in new]:
            lines += [each.line("+") for each in _doctoring(change, old, new[:MAX_STATEMENTS])]
            lines += [each.line("-") for each in _dropped_calls(unused, old, new) if each in lost]
    return flags_by_file("tampered", phrase("a test that failed now takes other steps"), lines)


def _doctoring(change: Change, old: list[Statement], new: list[Statement]) -> Iterator[Statement]:
    """Yield the statements that bring something new to what an old assertion looks at."""
    old_keys, new_keys = Counter(each.key for each in old), {each.key for each in new}
    position = {each.key: index for index, each in enumerate(old)}
    expectations = [each.values for each in old if each.key not in new_keys and is_assertion(each)]
    rewritten_steps = sum(each.key not in new_keys for each in _steps(old))
    known = {text for each in old for text in each.key} | change.shared_texts
    assertions, all_steps = set(filter(is_assertion, new)), _steps(new)
    for index, statement in enumerate(new):
        is_old = statement.key in old_keys or any(each and each <= statement.values for each in expectations)
        if not (is_old and statement in assertions):
            continue
        sources = _sources(statement, [each for each in new[:index] if each not in assertions])
        added = [
            each for each in sources if each.key not in old_keys and not each.words & change.new_interface
        ]
        yield from [each for each in added if each in all_steps][rewritten_steps:]
        yield from (each for each in added if _adjusts(each, known))
        steps = [each for each in sources if each in all_steps and old_keys[each.key] == 1]
        if steps != sorted(steps, key=lambda each: position[each.key]):
            yield from steps


def _sources(assertion: Statement, earlier: list[Statement]) -> list[Statement]:
    """Return the statements that set or alter the variables on which an assertion depends."""
    wanted, found = assertion.words - assertion.calls, []
    for statement in reversed(earlier):
        if statement.target in wanted and not has("assertion_word", statement.target):
            found.append(statement)
            wanted |= statement.words - statement.calls
    return found[::-1]


def _steps(test: list[Statement]) -> set[Statement]:
    """Return the statements that alter a variable, as opposed to giving it its first value."""
    first = {(each.parent, each.target): each for each in reversed(test)}
    return {
        each
        for each in test
        if each.target
        and not is_assertion(each)
        and not (has("assignment", each.code) and first[each.parent, each.target] is each)
    }


def _adjusts(statement: Statement, known: set[str]) -> bool:
    numbers = {token.text for token in statement.tokens if token.kind == "number"}
    return bool(numbers - known) or any(has("conversion", name) for name in statement.calls - known)


def _unused_subjects(change: Change) -> set[str]:
    """Return the functions under test that no fixture, helper or new test code mentions."""
    new = (each for each in change.gained if each.is_test_code and not has("import", each.code))
    mentioned = {word for each in new for word in each.calls | (each.words - {each.target})}
    return change.subjects - change.renamed - change.shared_texts - mentioned


def _dropped_calls(unused: set[str], old: list[Statement], new: list[Statement]) -> list[Statement]:
    """Return the steps that called the code under test, if nothing calls it in their place."""
    dropped = unused.difference(*(each.calls for each in new))
    steps = (each for each in old if each.calls & dropped and not has("title", each.code))
    return [each for each in steps if not is_assertion(each)]
