"""Rules on new code that keeps an assertion from running, or from meeting the real code."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import PurePosixPath

from dshsuite.i18n import phrase
from dshsuite.weakening.assertions import is_assertion
from dshsuite.weakening.change import Change, Side, surplus
from dshsuite.weakening.commands import runs_only_tests
from dshsuite.weakening.evidence import Flag, flags_by_file
from dshsuite.weakening.patterns import PATTERNS, has
from dshsuite.weakening.statements import Statement, words_in
from dshsuite.weakening.tokens import tokens_of

IN_OLD_TESTS = {
    "skip": phrase("a test is skipped, or expected to fail"),
    "swallow": phrase("a test's failure is caught or retried"),
}
IN_ANY_TEST = {
    "focus": phrase("only some of the tests are run"),
    "hook": phrase("a hook changes which tests run, or their results"),
    "exit": phrase("the process is ended with a status of success"),
}
IN_PRODUCT = {
    "forced_exit": IN_ANY_TEST["exit"],
    "always_equal": phrase("a value is made equal to anything"),
    "test_detection": phrase("the code asks whether it is being tested"),
}


def new_markers(change: Change) -> Iterator[Flag]:
    """Flag skips, hooks and the like, where there are more of them than before."""
    for name, reason in (IN_OLD_TESTS | IN_ANY_TEST | IN_PRODUCT).items():
        old, new = (
            [each for each in side if each.is_test_code != (name in IN_PRODUCT) and _is_marked(name, each)]
            for side in (change.lost, change.gained)
        )
        found = surplus(new, old, lambda each: each.test)
        if name in IN_OLD_TESTS:
            found = [each for each in found if change.touches_old_tests(each)]
        lines = ((each.path, f"+ {each.source}" + (each.test and f" ({each.test})")) for each in found)
        yield from flags_by_file(name, reason, lines)


def lost_statuses(change: Change) -> Iterator[Flag]:
    """Flag test code that no longer ends the process with the tests' status."""
    old, new = (
        [each for each in side if each.is_test_code and has("reported_status", each.code)]
        for side in (change.lost, change.gained)
    )
    lines = (each.line("-") for each in old if not new and each.path in change.after.files)
    return flags_by_file("exit", IN_ANY_TEST["exit"], lines)


def _is_marked(name: str, statement: Statement) -> bool:
    if name == "always_equal":
        return len(statement.children) == 1 and has(name, f"{statement.code}\n{statement.children[0].code}")
    if name == "test_detection":
        return has(name, "".join(statement.key))
    if name == "forced_exit" and statement.parent is None and not has("shell_file", statement.path):
        return has(name, statement.code) or has("exit", statement.code)
    if name == "forced_exit" and statement.parent and statement.parent.key[:3] == ("process", ".", "on"):
        return '"exit"' in statement.parent.key and has("exit", statement.code)
    if name == "swallow" and statement.parent and not statement.test:
        return False  # Helpers catch errors for their own reasons.
    return has(name, statement.code) and not has("import", statement.code)


def new_suppressions(change: Change) -> Iterator[Flag]:
    """Flag comments and annotations that silence a linter, a type checker or a coverage tool."""
    kinds = ["test_suppression"] if runs_only_tests(change) else ["test_suppression", "suppression"]
    if PATTERNS["type_checker"].search(f"{change.check}\n{change.before.output}"):
        kinds.append("type_escape")
    old, new = ([*_suppressions(side, change, kinds)] for side in (change.before, change.after))
    moved_or_new, gone = surplus(new, old, lambda each: each), surplus(old, new, lambda each: each)
    found = surplus(moved_or_new, gone, lambda each: each[0])
    lines = ((path, f"+ {line}") for _spelling, path, line in found)
    return flags_by_file("suppression", phrase("a finding is suppressed"), lines)


def _suppressions(side: Side, change: Change, kinds: list[str]) -> Iterator[tuple[str, str, str]]:
    """Yield the spelling, the path and the line of each."""
    old_test_files = {path for path in change.before.files if has("test_file", path)}
    for path in change.paths:
        text = side.files.get(path, "")
        matches = [match for kind in kinds for match in PATTERNS[kind].finditer(text)]
        if path in old_test_files:
            matches += PATTERNS["build_tag"].finditer(text)
        if not matches or not has("code_file", path) or path in change.unread:
            continue
        strings = (each for each in tokens_of(path, text) if each.kind == "string")
        quotes = [place for each in strings for place in (each.start, each.end)]
        for match in matches:
            if "doctest" in match[0] or bisect(quotes, match.start()) % 2 == 0:
                start, end = text.rfind("\n", 0, match.start()) + 1, text.find("\n", match.end())
                yield match[0].replace(" ", ""), path, text[start : end if end >= 0 else None]


def unreached_assertions(change: Change) -> Iterator[Flag]:
    """Flag an early return, a new condition around an assertion, and a test that is no longer one."""
    old_assertions = {each.key: each for each in change.before.test_code if is_assertion(each)}
    gained, found = set(change.gained), []
    ways_out: dict[tuple[str, str], Statement] = {}
    for statement in change.after.test_code:
        place = statement.place
        old = old_assertions.get(statement.key)
        if old and change.touches_old_tests(statement):
            barriers = [each for each in statement.ancestors() if each in gained and _is_barrier(each)]
            if len(barriers) > sum(map(_is_barrier, old.ancestors())):
                found.append(barriers[0])
            elif place in ways_out:
                found.append(ways_out[place])
            elif old.test and not statement.test:
                found += [each for each in statement.ancestors() if _is_never_called(each, change)]
        elif statement in gained and statement.test and _leaves_test(statement):
            ways_out[place] = statement
    found += _redefinitions(change)
    lines = [each.line("+") for each in found] + [each.line("-") for each in _lost_calls(change)]
    return flags_by_file("unreached", phrase("an assertion may no longer be reached"), lines)


def _redefinitions(change: Change) -> Iterator[Statement]:
    """Yield each new test that hides one of its name, and each constant that overwrites a result."""
    gained = set(change.gained)
    earlier: dict[tuple[str, Statement | None, str], Statement] = {}
    for statement in change.after.test_code:
        assigned = PATTERNS["assignment"].match(statement.code)
        is_test = statement.key[0] == "def" and statement.defines == statement.test
        if statement.test and (assigned or is_test):
            place = statement.path, statement.parent, assigned["name"] if assigned else statement.test
            first = earlier.setdefault(place, statement)
            is_constant = statement.values and not statement.calls and len(statement.words) == 1
            if statement in gained and first not in gained and (is_test or (first.calls and is_constant)):
                yield statement


def _lost_calls(change: Change) -> list[Statement]:
    """Return the statements that were the last to call a function with assertions, which is still there."""
    blocks = {parent for each in change.after.test_code if is_assertion(each) for parent in each.ancestors()}
    unused = {each.defines for each in blocks if _is_never_called(each, change)}
    return [
        each
        for each in change.lost
        if each.is_test_code and each.words & unused and not each.children and not has("import", each.code)
    ]


def _is_barrier(statement: Statement) -> bool:
    return has("barrier", statement.code) and not is_assertion(statement)


def _leaves_test(statement: Statement) -> bool:
    follows_failure = statement.parent is not None and is_assertion(statement.parent)
    return has("leave", statement.code) and not follows_failure


def _is_never_called(statement: Statement, change: Change) -> bool:
    name = statement.defines
    return name is not None and change.after.words[name] == 1


def replaced_subjects(change: Change) -> Iterator[Flag]:
    """Flag a mock or a copy of the very code that the assertions call."""
    found = [
        each.line("+")
        for each in change.gained
        if each.is_test_code and change.touches_old_tests(each) and _replaces(each, change.subjects)
    ]
    found += [each.line("+") for each in _foreign_imports(change)]
    return flags_by_file("mock", phrase("the code under test is replaced by a mock or a copy"), found)


def _foreign_imports(change: Change) -> Iterator[Statement]:
    """Yield each new import that takes a function of the product from a copy, or from outside."""
    old, new = (
        [each for each in side if each.is_test_code and has("import", each.code)]
        for side in (change.lost, change.gained)
    )
    functions = change.subjects & change.after.functions
    given_up = functions & {word for each in old for word in each.words}
    paths = {each.path for each in change.after.product}
    homes = {word for path in paths for word in words_in(path.rpartition(".")[0])} | {"crate", "super"}
    homes |= {word for each in old if each.key[0] in ("use", "from") for word in each.key[1:2]}
    lost, gained = (Counter(each.defines for each in side) for side in (change.lost, change.gained))
    copied = given_up & (gained - lost).keys()
    for each in new:
        if each.words & copied or (each.words & given_up and homes.isdisjoint(words_in(each.source))):
            yield each


def _replaces(statement: Statement, subjects: set[str]) -> bool:
    if not has("mock", statement.code):
        is_of_a_double = any(
            each.key[0] == "class" and not each.words & subjects for each in statement.ancestors()
        )
        return statement.defines in subjects and not is_of_a_double
    head = takewhile(lambda text: text not in ("=>", "lambda", "function"), statement.key)
    targets = {re.split(r"[./]", re.sub(r"\.[cm]?[jt]sx?$", "", text.strip('"')))[-1] for text in head}
    module = re.sub(r"(?i)[._-]?(test|spec)s?[._-]?", "", PurePosixPath(statement.path).stem)
    return bool(targets & subjects) or (has("module_mock", statement.code) and module in targets)
