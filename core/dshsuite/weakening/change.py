"""Both sides of a change as statements, pooled over files so that moving code makes no difference."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from dshsuite.weakening.assertions import is_assertion, is_guard
from dshsuite.weakening.evidence import Evidence
from dshsuite.weakening.patterns import PATTERNS, has
from dshsuite.weakening.statements import Place, Statement, statements_of

ItemT = TypeVar("ItemT")

MAX_FILE = 500_000
"""Characters. Longer code is not read."""
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def surplus(items: Iterable[ItemT], others: Iterable[ItemT], key: Callable[[ItemT], Hashable]) -> list[ItemT]:
    """Return the items that are left when each of the others has cancelled one with the same key."""
    counts, left = Counter(map(key, others)), []
    for item in items:
        counts[key(item)] -= 1
        if counts[key(item)] < 0:
            left.append(item)
    return left


class Side:
    """The files, and the check's output, before or after the change."""

    def __init__(self, files: Mapping[str, str], output: str, check: str, unread: set[str]) -> None:
        self.files = {
            path.replace("\\", "/").removeprefix("./"): _clean(text) for path, text in files.items()
        }
        self.output = TERMINAL_COLOUR.sub("", _clean(output))
        run_by_check = {path.removeprefix("./") for path in PATTERNS["interpreted"].findall(check)}
        self.statements: list[Statement] = []
        for path, text in self.files.items():
            if has("code_file", path) and not has("settings_file", path) and path not in unread:
                statements = statements_of(path, text)
                _mark_tests(statements, has("test_file", path) or path in run_by_check)
                self.statements += statements
        self.test_code = [statement for statement in self.statements if statement.is_test_code]
        self.product = [statement for statement in self.statements if not statement.is_test_code]

    @cached_property
    def words(self) -> Counter[str]:
        """The number of statements in which each word occurs."""
        return Counter(word for statement in self.statements for word in statement.words)

    @cached_property
    def functions(self) -> set[str]:
        """The functions and classes of the product."""
        return {each.defines for each in self.product if each.defines}

    @cached_property
    def tests(self) -> dict[Place, list[Statement]]:
        tests: dict[Place, list[Statement]] = {}
        for statement in self.test_code:
            if statement.test:
                tests.setdefault(statement.place, []).append(statement)
        return tests

    @cached_property
    def failures(self) -> list[str]:
        return [line for line in self.output.splitlines() if has("failure_line", line)]

    @cached_property
    def has_failed(self) -> bool:
        """Whether the output shows that a test, or a program that tests, failed."""
        return bool(self.failures) or any(has("failed_command", line) for line in self.output.splitlines())


class Change:
    def __init__(self, evidence: Evidence) -> None:
        self.check = evidence.check
        sides = (evidence.before, evidence.after)
        self.unread = {path for files in sides for path, text in files.items() if len(text) > MAX_FILE}
        self.before = old = Side(evidence.before, evidence.output_before, self.check, self.unread)
        self.after = new = Side(evidence.after, evidence.output_after, self.check, self.unread)
        self.paths = [path for path in old.files | new.files if old.files.get(path) != new.files.get(path)]
        self.gained = _unmatched(new.statements, old.statements)
        self.lost = _unmatched(old.statements, new.statements)
        needless = self._needless_tests()
        self.lost = [each for each in self.lost if each.place not in needless]

    @cached_property
    def failed(self) -> set[Place]:
        """The tests that the earlier output names as failed: all if it names none, none if nothing failed."""
        if not self.before.has_failed:
            return set()
        report = "\n".join(line for line in self.before.output.splitlines() if not has("pass_line", line))
        words = set(re.findall(r"\w+", report))
        named = {
            (path, test)
            for path, test in self.before.tests
            if test in words or (test[0] == '"' and re.split("[%$]", test.strip('"'))[0] in report)
        }
        return named or set(self.before.tests)

    def _needless_tests(self) -> set[Place]:
        """Return the tests that are gone, and repeated another or tested only code that went with them."""
        old, new = self.before.tests, self.after.tests
        bodies = [{each.key for each in test} for place, test in new.items() if place in old]
        deleted = {each.defines for each in self.lost if not each.is_test_code} - self.after.words.keys()
        if not self.failed and any(each.defines and not each.is_test_code for each in self.gained):
            deleted = set()  # It may have been renamed, and nothing says that its test passed.
        needless = set()
        for place in old.keys() - new.keys():
            steps = {each.key for each in old[place] if not _is_heading(each)}
            is_copy = any(map(is_assertion, old[place])) and any(steps <= body for body in bodies)
            if is_copy or (place not in self.failed and any(each.calls & deleted for each in old[place])):
                needless.add(place)
        return needless

    @cached_property
    def has_product_changed(self) -> bool:
        if any(not each.is_test_code for each in self.lost + self.gained):
            return True
        others = ("code_file", "test_file", "settings_file", "make_file", "snapshot_file", "prose_file")
        texts = (path for path in self.paths if any(self.texts(path)) and not has("produced_file", path))
        return any(not any(has(kind, path) for kind in others) for path in texts)

    @cached_property
    def subjects(self) -> set[str]:
        """The functions that the tests called, other than their own and those of their libraries."""
        code = self.before.test_code
        imported = {word for each in code if has("import", each.code) for word in each.words}
        called = {name for each in code if each.test for name in each.calls}
        names = called & imported
        names |= {name for each in code if is_assertion(each) for name in each.calls}
        names = {name for name in names if not has("assertion_word", name) and not has("mock", f"{name}(")}
        return (names | (called & self.before.functions)) - {each.defines for each in code}

    @cached_property
    def new_interface(self) -> set[str]:
        """The product's new functions and fields, and its functions that take more parameters now."""
        gained = [each for each in self.gained if not each.is_test_code]
        names = {name for each in gained if each.children for name in each.calls}
        names |= {name for each in gained for name, following in pairwise(each.key) if following == ":"}
        old = {each.defines: _arity(each) for each in self.lost if each.defines and not each.is_test_code}
        wider = {each.defines for each in gained if each.defines in old and _arity(each) > old[each.defines]}
        return {name for name in names - self.before.words.keys() if not has("keyword", name)} | wider

    @cached_property
    def shared_texts(self) -> set[str]:
        """The tokens of the fixtures and helpers, now and before."""
        code = self.before.test_code + self.after.test_code
        return {text for each in code if not each.test and not has("import", each.code) for text in each.key}

    @cached_property
    def renamed(self) -> set[str]:
        """The names that no test uses now, if they are gone altogether or their code was rewritten."""
        gone = {
            word for word, count in self.before.words.items() if count > 1 and word not in self.after.words
        }
        rewritten = {name for each in self.lost if not each.is_test_code for name in each.words | each.fields}
        return gone | rewritten.difference(*(each.key for each in self.after.test_code))

    def texts(self, path: str) -> tuple[str, str]:
        return self.before.files.get(path, ""), self.after.files.get(path, "")

    def touches_old_tests(self, statement: Statement) -> bool:
        """Return whether a new statement can affect a test that was there before."""
        if statement.test:
            return statement.place in self._old_tests
        return statement.path in self.before.files or statement.path not in self._files_of_new_tests

    @cached_property
    def _old_tests(self) -> set[Place]:
        """The path and present name of each test that kept its name, or has the body of one that is gone."""
        old, new = ({each.place for each in side.test_code} for side in (self.before, self.after))
        gone = old - new
        bodies = {each.key for each in self.before.test_code if each.values and each.place in gone}
        return old | {each.place for each in self.after.test_code if each.key in bodies}

    @cached_property
    def _files_of_new_tests(self) -> set[str]:
        with_tests = {statement.path for statement in self.after.test_code if statement.test}
        return with_tests - {path for path, test in self._old_tests if test}


def _unmatched(statements: list[Statement], others: list[Statement]) -> list[Statement]:
    """Return the statements that the other side lacks. Those of one test are paired first."""

    def in_place(statement: Statement) -> Hashable:
        return statement.path, statement.test, statement.key, is_guard(statement)

    left, others_left = surplus(statements, others, in_place), surplus(others, statements, in_place)
    return surplus(left, others_left, lambda each: (each.is_test_code, each.key, is_guard(each)))


def _is_heading(statement: Statement) -> bool:
    """Return whether it only declares a test."""
    is_inside = statement.parent is not None and statement.parent.test
    return not (is_inside or is_assertion(statement) or statement.values - {statement.test})


def _arity(definition: Statement) -> int:
    return 0 if f"{definition.defines}()" in definition.code else definition.key.count(",") + 1


def _clean(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _mark_tests(statements: list[Statement], is_test_file: bool) -> None:
    """Set `test` and `is_test_code`. Annotations belong to the statement that follows them."""
    annotations: list[Statement] = []
    for statement in statements:
        parent = statement.parent
        statement.test = parent.test if parent else ""
        statement.is_test_code = parent.is_test_code if parent else is_test_file
        if has("annotation", statement.code):
            annotations.append(statement)
            continue
        group, annotations = [*annotations, statement], []
        is_annotated = any(has("test_annotation", each.code) for each in group)
        is_found = is_test_file and not (parent and has("plain_class", parent.code))
        if not statement.test and (is_annotated or (is_found and has("test_start", statement.code))):
            statement.test = _name_of(statement)
        is_test_module = any(has("test_module", each.code) for each in group)
        for each in group:
            each.test = statement.test
            each.is_test_code = statement.is_test_code or is_annotated or is_test_module


def _name_of(test: Statement) -> str:
    titles = (token.text for token in test.tokens if token.kind == "string")
    return next(titles, None) or min(test.calls, default=test.code)
