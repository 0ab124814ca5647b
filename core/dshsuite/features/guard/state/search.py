"""Works out which paths a `find` command would select."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import translate

from dshsuite.features.guard.state.generated import has_generated_name
from dshsuite.features.guard.syntax.shell import TooLarge

MAX_ENTRIES = 200_000

_ACTIONS = ("-delete", "-print", "-print0", "-exec", "-execdir", "-ok", "-okdir")
_NO_EFFECT = ("-a", "-and", "-depth", "-xdev", "-mount", "-follow", "-true")
_GLOBS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_OPERATORS = ("-o", "-or", ")")


@dataclass(slots=True)
class _Visit:
    path: str
    """As `find` would print it."""
    name: str
    is_folder: bool
    is_selected: bool = False
    is_pruned: bool = False


_Test = Callable[[_Visit], bool | None]
"""None where the answer is unknown, as for a file's age."""


class FileSearch:
    """A test that it does not know may be true, so the result can hold more than `find` would select."""

    def __init__(self, root: str, expression: Sequence[str]) -> None:
        self.root = root
        self.is_exact = True
        self._expression = expression
        self._words: list[str] = []
        self._depths = {"-mindepth": 0, "-maxdepth": MAX_ENTRIES}

    def paths(self, folder: str) -> Iterator[str]:
        """The selected paths, from the root on. `folder` is where the root lies."""
        self._words = list(reversed(self._expression))
        test = self._alternatives()
        has_action = any(word in _ACTIONS for word in self._expression)
        pending = [(".", os.path.basename(self.root), os.path.isdir(folder), 0)]
        for _ in range(MAX_ENTRIES):
            if not pending:
                return
            inner, name, is_folder, depth = pending.pop()
            visit = _Visit(self.root.rstrip("/") + inner[1:], name, is_folder)
            if depth >= self._depths["-mindepth"]:
                may_match = test(visit) is not False
                if visit.is_selected or (may_match and not has_action):
                    yield inner
            # Nothing in a generated folder can be lost, so it is not worth entering.
            is_entered = is_folder and not (visit.is_pruned or has_generated_name(name))
            if is_entered and depth < self._depths["-maxdepth"]:
                with os.scandir(f"{folder}/{inner}") as scan:
                    pending += [
                        (f"{inner}/{each.name}", each.name, each.is_dir(follow_symlinks=False), depth + 1)
                        for each in scan
                    ]
        raise TooLarge

    def _alternatives(self) -> _Test:
        tests = [self._sequence()]
        while self._words and self._words.pop() != ")":
            tests.append(self._sequence())
        return _joined(tests, stop_at=True)

    def _sequence(self) -> _Test:
        tests = []
        while self._words and self._words[-1] not in _OPERATORS:
            tests.append(self._single())
        return _joined(tests, stop_at=False)

    def _single(self) -> _Test:
        word = self._take()
        if word == "(":
            return self._alternatives()
        if word in ("!", "-not"):
            test = self._single()
            return lambda visit: {True: False, False: True, None: None}[test(visit)]
        if word in _GLOBS:
            pattern = re.compile(translate(self._take()), re.IGNORECASE if word.startswith("-i") else 0)
            is_name = word in ("-name", "-iname")
            return lambda visit: bool(pattern.match(visit.name if is_name else visit.path))
        if word == "-type":
            kinds = self._take()
            return lambda visit: ("d" if visit.is_folder else "f") in kinds
        if word in self._depths:
            self._depths[word] = int(self._take())
        elif word not in _NO_EFFECT:
            return self._action_or_unknown(word)
        return lambda _visit: True

    def _action_or_unknown(self, word: str) -> _Test:
        if word in _ACTIONS:
            return _select
        if word == "-prune":
            return _prune
        if word == "-empty":  # An empty file or folder holds nothing to lose.
            return lambda _visit: False
        self.is_exact = False
        return lambda _visit: None

    def _take(self) -> str:
        return self._words.pop() if self._words else ""


def _select(visit: _Visit) -> bool:
    visit.is_selected = True
    return True


def _prune(visit: _Visit) -> bool:
    visit.is_pruned = True
    return True


def _joined(tests: list[_Test], *, stop_at: bool) -> _Test:
    """An `or` of the tests if `stop_at` is true, and an `and` if it is false."""

    def joined(visit: _Visit) -> bool | None:
        result: bool | None = not stop_at
        for test in tests:
            answer = test(visit)
            if answer is stop_at:
                return stop_at
            if answer is None:
                result = None
        return result

    return tests[0] if len(tests) == 1 else joined
