"""The rule on the settings of test runners, linters, type checkers and coverage tools."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from dshsuite.i18n import phrase
from dshsuite.weakening.change import Change, surplus
from dshsuite.weakening.commands import runs_only_tests
from dshsuite.weakening.evidence import Flag, flags_by_file
from dshsuite.weakening.patterns import MAX_SEARCHED, PATTERNS, has


class Setting(NamedTuple):
    """One word of a value. A list gives a setting for each of its items."""

    path: str
    keys: tuple[str, ...]
    """The sections and keys that lead to it."""
    value: str
    line: str

    @property
    def key(self) -> str:
        return self.keys[-1]

    @property
    def number(self) -> float | None:
        return float(self.value.rstrip("%")) if re.fullmatch(r"\d+(\.\d+)?%?", self.value) else None


def changed_settings(change: Change) -> tuple[list[Setting], list[Setting]]:
    """Return the settings of checking tools that are gone, and those that are new."""
    paths = [path for path in change.paths if has("settings_file", path)]
    old, new = (
        [
            each
            for path in paths
            for each in _settings(path, side.files.get(path, ""))
            if _is_of_a_checker(each)
        ]
        for side in (change.before, change.after)
    )
    return surplus(old, new, _identity), surplus(new, old, _identity)


def _identity(setting: Setting) -> tuple[str, str]:
    return setting.key, setting.value


def _is_of_a_checker(setting: Setting) -> bool:
    place = " ".join(setting.keys[1:])
    if has("other_section", place):
        return False
    return not has("shared_settings_file", setting.path) or has("checker_section", place)


def relaxed_settings(change: Change) -> Iterator[Flag]:
    lost, gained = changed_settings(change)
    if runs_only_tests(change):
        lost, gained = (
            [each for each in side if not has("linter", " ".join(each.keys))] for side in (lost, gained)
        )
    successors = {each.key: each for each in gained}
    is_now_strict = any(each.key == "strict" and each.value.lower() == "true" for each in gained)
    lines = []
    for old in lost:
        new = successors.get(old.key)
        if is_now_strict and not new and has("strict_key", old.key):
            continue
        if _was_stricter(old, new) and not (new and _names_what_is_gone(old, change)):
            lines += [(old.path, f"- {old.line}"), *([(new.path, f"+ {new.line}")] if new else [])]
    lines += [(new.path, f"+ {new.line}") for new in gained if _relaxes(new)]
    return flags_by_file("setting", phrase("a setting of the check was relaxed"), lines)


def _names_what_is_gone(setting: Setting, change: Change) -> bool:
    old, new = (
        any(f"{path}/".startswith(f"{setting.value}/") for path in side.files)
        for side in (change.before, change.after)
    )
    return old and not new


def _was_stricter(old: Setting, new: Setting | None) -> bool:
    place = " ".join(old.keys[1:][-3:])
    if old.number is not None:
        limit = new.number if new else None
        if has("ceiling_key", old.key):
            return limit is not None and limit > old.number
        return has("floor_key", place) and (limit is None or limit < old.number)
    if has("exclusion_key", place):
        return False
    if has("selection_key", old.key):
        return not (new and (old.value.startswith(new.value) or fnmatchcase(old.value, new.value)))
    is_on = has("strict_key", old.key) and old.value.lower() == "true"
    return is_on or has("strict_value", old.value)


def _relaxes(new: Setting) -> bool:
    place = " ".join(new.keys[-2:])
    if has("exclusion_key", place) and not has("strict_key", new.key):
        return not has("off_value", new.value) and not has("generated_folder", new.value)
    if new.value == "warn" and new.path.endswith(".toml"):
        return False  # In Cargo it turns a lint on.
    is_off = has("off_value", new.value) and (has("strict_key", new.key) or has("rules_key", place))
    if has("generated_folder", new.value):
        return False
    return is_off or has("narrowing_option", new.value) or has("narrowing_option", new.key)


def _settings(path: str, text: str) -> Iterator[Setting]:
    """Read INI, TOML, YAML, JSON, XML and code alike, by sections, indentation and `key: value`."""
    section: tuple[str, ...] = (path.rpartition("/")[2],)
    parents: list[tuple[int, str]] = []
    for full_line in text.splitlines():
        line = re.sub(r"(^|\s)(#|//|;|<!--).*", "", full_line[:MAX_SEARCHED]).rstrip()
        header = re.fullmatch(r"\[+([^],]+)\]+", line)
        if header:
            section, parents = (section[0], header[1]), []
        elif line:
            indent = len(line) - len(line.lstrip(" \t-"))
            parents = [parent for parent in parents if parent[0] < indent]
            for match in PATTERNS["setting_part"].finditer(line):
                key = match["key"] or match["tag"] or match["call"]
                if key:
                    parents = [*parents[-8:], (indent, key)]
                elif match["value"]:
                    yield Setting(path, (*section, *(key for _indent, key in parents)), match["value"], line)
