"""Finds the commands behind a package script, a Makefile target or a justfile recipe."""

import json
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from typing import NamedTuple

from dshsuite.features.guard.options import Options
from dshsuite.features.guard.syntax.shell import OUTPUT, bounded

PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
RUNNERS = (*PACKAGE_MANAGERS, "npm-run-all", "run-s", "run-p", "composer", "deno", "make", "gmake", "just")

_FOLDER_FLAGS = ("-C", "--prefix", "--dir", "--cwd", "--directory", "-w", "--workspace", "--working-dir")
_NPM_SHORTCUTS = ("test", "start", "stop", "restart")
_ASSIGNMENT = re.compile(r"(?:export +|override +)?([\w.-]+) *(\?|\+|::?|!)?= *(.*)")
_RULE = re.compile(r"@?([^\s:#][^:#]*):(?!=):?([^;#]*)(?:;(.*))?")
_MAKE_VARIABLE = re.compile(r"\$\$|\$[({]([^$(){}]*)[)}]|\$([@<^*?])")
_JUST_VARIABLE = re.compile(r"\{\{ *(.*?) *\}\}")

ReadScript = Callable[[str], str]
"""The text of a file, or nothing."""


class RunnerTask(NamedTuple):
    folder: str
    script: str


def tasks_of(
    name: str, options: Options, resolve: Callable[[str], str], read: ReadScript
) -> list[RunnerTask]:
    """The shell scripts that a runner would execute, in order. `resolve` makes a path absolute."""
    folder = resolve(next(iter(options.values(_FOLDER_FLAGS)), "."))
    if name in ("make", "gmake", "just"):
        return _recipes(name, options, folder, read)
    words = options.operands
    if name in ("npm-run-all", "run-s", "run-p"):
        return [task for word in words for task in _package_scripts("package.json", word, [], folder, read)]
    if words[:1] in (["run"], ["run-script"], ["task"]):
        words = words[1:]
    elif name == "deno" or (name == "npm" and not any(word in _NPM_SHORTCUTS for word in words[:1])):
        return []
    manifest = {"composer": "composer.json", "deno": "deno.json"}.get(name, "package.json")
    return _package_scripts(manifest, words[0], words[1:], folder, read) if words else []


def _package_scripts(
    manifest: str, name: str, arguments: list[str], folder: str, read: ReadScript
) -> list[RunnerTask]:
    """A script of the nearest manifest, with the scripts that run before and after it."""
    text = read(f"{folder}/{manifest}")
    while not text and posixpath.dirname(folder) != folder:
        folder = posixpath.dirname(folder)
        text = read(f"{folder}/{manifest}")
    try:
        package = json.loads(text)
        scripts = dict(package.get("scripts") or package["tasks"])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return []
    tasks = []
    for key in (f"pre{name}", name, f"post{name}") if name in scripts else ():
        lines = scripts.get(key, [])
        for line in lines if isinstance(lines, list) else [lines]:
            tasks.append(RunnerTask(folder, f"{line} {shlex.join(arguments) if key == name else ''}"))
    return tasks


def _recipes(name: str, options: Options, folder: str, read: ReadScript) -> list[RunnerTask]:
    if options.has(("-n", "--dry-run", "--just-print", "-q", "--question", "--list", "--show", "--help")):
        return []
    usual = (
        ("justfile", "Justfile", ".justfile") if name == "just" else ("GNUmakefile", "makefile", "Makefile")
    )
    names = options.values(("-f", "--file", "--makefile", "--justfile")) or usual
    text = next(filter(None, (read(posixpath.join(folder, each)) for each in names)), "")
    settings = dict(word.split("=", 1) for word in options.operands if "=" in word)
    recipes = _RecipeFile(text, {"CURDIR": folder, **settings}, is_make=name != "just")
    goals = [word for word in options.operands if "=" not in word and not word.isdigit()]
    return [RunnerTask(folder, line) for goal in goals or recipes.default for line in recipes.lines_of(goal)]


class _RecipeFile:
    """The plain rules and variables of a Makefile or justfile. Both branches of a condition are read."""

    def __init__(self, text: str, settings: dict[str, str], *, is_make: bool) -> None:
        self._is_make = is_make
        self._variables = {"RM": "rm -f", "MAKE": "make"}
        self._needs: dict[str, list[str]] = {}
        self._lines: dict[str, list[str]] = {}
        self._done: set[str] = set()
        targets: list[str] = []
        for line in re.sub(r"\\\n\s*", " ", text).splitlines():
            if line.startswith("\t" if is_make else (" ", "\t")):
                for target in targets:
                    self._lines[target].append(line.strip())
            else:
                targets = self._read_definition(line.strip()) or targets
        self._variables |= settings

    @property
    def default(self) -> list[str]:
        named = self._variables.get(".DEFAULT_GOAL", "").split()
        return named or [target for target in self._lines if not target.startswith(".")][:1]

    def lines_of(self, target: str) -> Iterator[str]:
        """The commands of a target, after those of the targets that it needs."""
        if target in self._done or target not in self._lines:
            return
        self._done.add(target)
        for needed in self._needs[target]:
            yield from self.lines_of(needed)
        lines = [self._expand(line).lstrip("@-+ ") for line in self._lines[target]]
        yield from ["\n".join(lines)] if lines[:1] and lines[0].startswith("#!") else lines

    def _read_definition(self, line: str) -> list[str]:
        """Note a variable or a rule, and return the rule's targets."""
        assignment, rule = _ASSIGNMENT.fullmatch(line), _RULE.match(line)
        if assignment:
            name, operator, value = assignment.groups()
            earlier = self._variables.get(name, "")
            value = value.partition(" #")[0].strip() if self._is_make else value.strip("\"'")
            by_operator = {"+": f"{earlier} {value}", "?": earlier or value, "!": OUTPUT}
            self._variables[name] = bounded(by_operator.get(operator, value))
        if assignment or not rule:
            return []
        targets = self._expand(rule[1]).split()[: None if self._is_make else 1]
        for target in targets:
            self._needs.setdefault(target, []).extend(self._expand(rule[2]).split())
            self._lines.setdefault(target, []).extend([rule[3]] if rule[3] else [])
        return targets

    def _expand(self, text: str) -> str:
        def value_of(found: re.Match[str]) -> str:
            return "\0" if found[0] == "$$" else self._variables.get(found[1] or "", OUTPUT)

        for _ in range(8):  # A value may name further variables.
            text = bounded((_MAKE_VARIABLE if self._is_make else _JUST_VARIABLE).sub(value_of, text))
        return text.replace("\0", "$")
