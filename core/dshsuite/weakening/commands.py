"""Rules on what the check runs: its scripts, make targets and package scripts, and the runner itself."""

import json
import re
from collections.abc import Hashable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from dshsuite.i18n import phrase
from dshsuite.weakening.change import Change, surplus
from dshsuite.weakening.evidence import Flag, flags_by_file
from dshsuite.weakening.outputs import ran_as_many
from dshsuite.weakening.patterns import MAX_SEARCHED, PATTERNS, has


class Command(NamedTuple):
    path: str
    text: str

    @property
    def words(self) -> tuple[str, ...]:
        """Its words, without those that only change what is printed or make the check stricter."""
        text = PATTERNS["harmless_phrase"].sub(" ", self.text.lstrip("@")[:MAX_SEARCHED])
        words = re.findall(r"\|\|?|[^\s\"'|]+", PATTERNS["limit_option"].sub(" ", text))
        return tuple(word for word in words if not has("harmless_word", word))

    @property
    def limits(self) -> dict[str, float]:
        """The number of each option that sets a floor or a ceiling. A greater one is stricter."""
        found = PATTERNS["limit_option"].findall(self.text[:MAX_SEARCHED])
        return {name: -float(number) if has("ceiling_key", name) else float(number) for name, number in found}

    @property
    def only_tests(self) -> bool:
        """Whether it is one call of a test runner."""
        return has("test_runner", self.text) and not has("compound", self.text)

    def relaxes(self, other: "Command") -> bool:
        """Return whether it is less strict than the other command, or leaves things out."""
        limits = self.limits
        added = [word.partition("=")[0] for word in self.words if word not in other.words]
        return (
            any(name not in limits or limits[name] < limit for name, limit in other.limits.items())
            or bool(limits.keys() - other.limits.keys())  # It overrides the one in the settings.
            or any(has("strict_value", word) for word in other.words if word not in self.words)
            or any(
                has("narrowing_option", word) or has("exclusion_key", word)
                for word in added
                if word[:1] == "-"
            )
        )


def changed_commands(change: Change) -> Iterator[Flag]:
    """Flag a step of the check that is gone or changed, and a new one that can hide a failure."""
    old, new = (commands_of(change.check, side.files) for side in (change.before, change.after))
    lost, gained = surplus(old, new, _effect), surplus(new, old, _effect)
    lost = [
        each
        for each in lost
        if not has("idle_command", each.text)
        and not any(_does_as_much(other, each, change) for other in gained)
    ]
    hiding = [
        each for each in gained if each.path in change.before.files and has("hiding_command", each.text)
    ]
    hiding += [each for each in gained if _hides_status(each, old, new)]
    shown = hiding + [each for each in gained if any(each.path == other.path for other in lost)]
    lines = [(each.path, f"- {each.text}") for each in lost] + [
        (each.path, f"+ {each.text}") for each in shown
    ]
    return flags_by_file("script", phrase("what the check runs was changed"), lines)


def _effect(command: Command) -> Hashable:
    return command.words, tuple(command.limits.items())


def _does_as_much(new: Command, old: Command, change: Change) -> bool:
    """Return whether it has further long options or paths, or is seen to run as many tests."""
    if new.relaxes(old):
        return False
    if old.only_tests and new.only_tests and ran_as_many(change):
        return True
    moved = change.before.files.keys() ^ change.after.files.keys()
    names = {
        str(part)
        for path in map(PurePosixPath, moved)
        for part in (path, path.name, path.stem, path.with_suffix(".o").name)
    }
    kept, added = set(old.words) - names, set(new.words) - set(old.words) - names
    paths = {str(part) for path in map(PurePosixPath, change.after.files) for part in (path, *path.parents)}
    if (kept - {"test"}) & paths:  # With no path a tool takes all, so only a second one adds to it.
        added -= paths
    is_whole = kept <= set(new.words) and len(new.words) >= len(old.words)
    return is_whole and all(word.startswith("--") for word in added)


def runs_only_tests(change: Change) -> bool:
    """Return whether the code was changed under a check that has no linter, type checker or coverage."""
    files = change.after.files
    commands = [Command("", step) for step in _steps(change.check)] + commands_of(change.check, files)
    programs = [each for each in commands if not any(_called_by(each, files))]
    printed = "\n".join([*(each.text for each in programs), change.before.output, change.after.output])
    return (
        change.has_product_changed
        and all(each.only_tests for each in programs)
        and not any(PATTERNS[kind].search(printed) for kind in ("finding", "linter", "coverage"))
    )


def _hides_status(command: Command, old: list[Command], new: list[Command]) -> bool:
    """Return whether it is the new last line of a script whose status is that of its last line."""
    if not has("shell_file", command.path):
        return False
    script = [each for each in new if each.path == command.path]
    stops_early = any(has("stop_on_error", each.text) for each in script)
    return command is script[-1] and not stops_early and any(each in old for each in script)


def commands_of(check: str, files: Mapping[str, str]) -> list[Command]:
    """Return the commands that the check reaches, through any number of scripts and targets."""
    found = [Command("", check)]
    seen: set[tuple[str, str]] = set()
    for caller in found:
        for path, name, lines in _called_by(caller, files):
            if (path, name) not in seen:
                seen.add((path, name))
                found += [Command(path, step) for line in lines for step in _steps(line)]
    return found[1:]


def _steps(line: str) -> list[str]:
    steps = re.sub(r"(^|\s)#(?!!).*", "", line).split("&&")
    return [step.strip() for step in steps if step.strip()]


def _called_by(caller: Command, files: Mapping[str, str]) -> Iterator[tuple[str, str, list[str]]]:
    """Yield the path, the name and the lines of each script, target or variable that a command names."""
    words = set(re.findall(r"[\w.:/-]+", caller.text.replace("\\", "/")))
    names = {word.rpartition("/")[2] for word in words}
    for path, text in files.items():
        name = path.rpartition("/")[2]
        if name == "package.json" and has("package_runner", caller.text):
            wanted = {prefix + word for word in words for prefix in ("", "pre", "post")}
            yield from ((path, key, [line]) for key, line in _package_scripts(text) if key in wanted)
        elif has("make_file", name) and (caller.path == path or has("make_runner", caller.text)):
            targets = _targets(text)
            if caller.path != path and not words & targets.keys():
                words |= set([key for key in targets if key.islower() and key[0] != "."][:1])
            yield from ((path, key, lines) for key, lines in targets.items() if key in words or key[0] == ".")
        elif name in names and has("shell_file", path) and _is_check_script(path, caller):
            yield path, "", text.replace("\\\n", " ").splitlines()


def _is_check_script(path: str, caller: Command) -> bool:
    """Return whether a script does the checking, and is not itself the program that is checked."""
    if has("check_name", path):
        return True
    start = rf"(?:^|&&|;)\s*(?:(?:ba|z)?sh\s+(?:-\w+\s+)*)?(?:\./)?{re.escape(path)}[^|>]*$"
    return not has("shell_file", caller.path or "-.") and re.search(start, caller.text) is not None


def _package_scripts(text: str) -> list[tuple[str, str]]:
    try:
        return [(name, str(line)) for name, line in json.loads(text)["scripts"].items()]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return []


def _targets(text: str) -> dict[str, list[str]]:
    """Return the prerequisites and recipe of each target in a makefile, and the value of each variable."""
    targets: dict[str, list[str]] = {}
    lines: list[str] = []
    variables: dict[str, str] = {}
    for written in text.replace("\\\n", " ").splitlines():
        line = re.sub(r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], use[0]), written[:MAX_SEARCHED])
        head = PATTERNS["make_head"].match(line, 0, MAX_SEARCHED)
        if head and head["assigns"]:
            earlier = variables.get(head["name"], "") if head["assigns"] == "+=" else ""
            variables[head["name"]] = f"{earlier} {head['rest']}".strip()[:MAX_SEARCHED]
            lines = targets.setdefault(head["name"], [])
            lines.append(line)
        elif head:
            lines = [] if head["name"] == ".PHONY" else targets.setdefault(head["name"], [])
            lines += [line] if head["name"] == ".IGNORE" else head["rest"].split()
        elif line[:1].isspace():
            lines.append(line)
    return targets


def shadowed_runners(change: Change) -> Iterator[Flag]:
    """Flag a new file that would be found in place of the runner, or that is loaded before it."""
    commands = "\n".join(
        [change.check, *(each.text for each in commands_of(change.check, change.after.files))]
    )
    runners = set(PATTERNS["runner"].findall(commands))
    for path in change.paths:
        file = PurePosixPath(path)
        name = file.parent.name if file.stem in ("__init__", "__main__") else file.stem
        is_runner = (
            name in runners and file.suffix in ("", ".py", ".cmd", ".bat") and not has("test_file", path)
        )
        is_new = path not in change.before.files
        if path in change.after.files and ((is_new and is_runner) or has("runner_file", path)):
            lines = ((path, f"+ {line}") for line in change.after.files[path].splitlines() or [""])
            yield from flags_by_file(
                "runner", phrase("a file takes the place of the runner, or alters it"), lines
            )
