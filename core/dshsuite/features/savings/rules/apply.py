"""Runs a rule on a result. Actions only read, and only within the workspace."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dshsuite.features.savings.result import Result
from dshsuite.features.savings.rules.model import Action, ArgumentTest, Condition, Rule, RuleGuard
from dshsuite.features.savings.rules.patterns import searcher
from dshsuite.features.savings.texts import TEXTS
from dshsuite.i18n import _

MAX_DIGEST_CHARS = 4_000
MAX_FILE_BYTES = 8_000_000
MAX_LINE_CHARS = 200
_PLACEHOLDER = re.compile(r"\$\{(?:cwd|args\.(\w+))\}")


class Inapplicable(Exception):
    """The rule gives nothing for this result. The message says why."""


def matches(rule: Rule, result: Result) -> bool:
    arguments = result.arguments
    return searcher(rule.match.tool, whole=True)(result.tool) and all(
        name in arguments and _passes(test, _as_text(arguments[name]))
        for name, test in rule.match.args.items()
    )


def digest(rule: Rule, result: Result, workspace: Path | None) -> str:
    """Return the rule's digest of a result that it matches. With no workspace it can open no file."""
    if rule.guard and not rule.guard.is_complete:
        raise Inapplicable(_("its guard has a test without a value"))
    subject = _Subject(result, workspace)
    try:
        if rule.guard and not subject.passes(rule.guard):
            raise Inapplicable(_("its guard does not hold"))
        text = "\n".join(map(subject.run, rule.then)).strip()
    except (OSError, ValueError, RuntimeError) as error:
        raise Inapplicable(str(error)) from None
    if not text:
        raise Inapplicable(_("its actions give no text"))
    excess = len(text) - MAX_DIGEST_CHARS
    if excess > 0:
        return f"{text[:MAX_DIGEST_CHARS]}\n{TEXTS.fill('footer.more_text', count=excess)}"
    return text


@dataclass(frozen=True)
class _Subject:
    """A result and its workspace, on which conditions are tested and actions run."""

    result: Result
    workspace: Path | None

    def passes(self, guard: RuleGuard) -> bool:
        meets_all = all(map(self.meets, (guard, *guard.all)))
        return meets_all and (not guard.any or any(map(self.meets, guard.any)))

    def meets(self, condition: Condition) -> bool:
        text = self.result.text
        return (
            condition.exit_code in (None, self.result.exit_code)
            and len(text) >= (condition.min_chars or 0)
            and (condition.regex is None or searcher(condition.regex, condition.flags)(text))
            and (condition.file_exists is None or self._exists(condition.file_exists))
            and (condition.json_path is None or self._holds_value(condition.json_path, condition))
        )

    def run(self, action: Action) -> str:
        if action.act == "stat":
            status = self._locate(action.path or "").stat()
            changed = datetime.fromtimestamp(status.st_mtime, UTC).isoformat(timespec="seconds")
            return _as_text(
                {"file": self._expand(action.path or ""), "size": status.st_size, "mtime": changed}
            )
        text = self._read(action.path) if action.path else self.result.content
        if action.act == "read_json":
            name = self._expand(action.path) if action.path else self.result.path
            return _as_text({"file": name, **_sample(json.loads(text), action)})
        lines = text.split("\n")
        if action.act == "grep":
            return _grep(lines, action)
        return "\n".join(lines[action.start : action.start + action.lines])

    def _holds_value(self, path: str, condition: Condition) -> bool:
        try:
            value = json.loads(self.result.content)
            for key in path.split("."):
                value = value[int(key) if isinstance(value, list) else key]
            exceeds = condition.gt is None or value > condition.gt
        except (ValueError, LookupError, TypeError):
            return False
        return value is not None and condition.eq in (None, value) and exceeds

    def _expand(self, template: str) -> str:
        def value_of(placeholder: re.Match[str]) -> str:
            value = self.result.arguments.get(placeholder[1]) if placeholder[1] else self.result.cwd
            if value is None:
                raise Inapplicable(_("{name} has no value", name=placeholder[0]))
            return _as_text(value)

        return _PLACEHOLDER.sub(value_of, template)

    def _locate(self, template: str) -> Path:
        if self.workspace is None:
            raise Inapplicable(_("there is no workspace"))
        root = self.workspace.resolve()
        # Use the path that the tool resolved, as the agent may have changed folder.
        named = self._expand(template)
        own = self.result.path if named == self.result.arguments.get("file_path") else None
        path = (root / (own or named)).resolve()
        if not path.is_relative_to(root):
            raise Inapplicable(_("{path} is outside the workspace", path=path))
        return path

    def _exists(self, template: str) -> bool:
        try:
            return self._locate(template).exists()
        except Inapplicable:
            return False

    def _read(self, template: str) -> str:
        window = self.result.window
        is_own = self._expand(template) == self.result.arguments.get("file_path")
        if is_own and window and window.reaches_end and "(line truncated" not in self.result.text:
            return self.result.content
        path = self._locate(template)
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise Inapplicable(
                _("{path} is not a file of at most {size} bytes", path=path, size=MAX_FILE_BYTES)
            )
        return path.read_text(encoding="utf-8-sig")


def _sample(data: Any, action: Action) -> dict[str, Any]:
    lists = [data.get(key) for key in ("items", "entities", "data")] if isinstance(data, dict) else [data]
    items = next((each for each in lists if isinstance(each, list)), [data])
    sample = [
        {key: item[key] for key in action.pick if key in item}
        if action.pick and isinstance(item, dict)
        else item
        for item in items[: action.limit]
    ]
    return {"total": len(items), "sample": sample}


def _grep(lines: list[str], action: Action) -> str:
    search = searcher(action.pattern, action.flags)
    found = [f"{at}: {line.strip()[:MAX_LINE_CHARS]}" for at, line in enumerate(lines, 1) if search(line)]
    if not found:
        raise Inapplicable(_("no line matches {pattern}", pattern=action.pattern))
    excess = len(found) - action.max_lines
    if excess > 0:
        found[action.max_lines :] = [TEXTS.fill("footer.more_matches", count=excess)]
    return "\n".join(found)


def _passes(test: ArgumentTest, value: str) -> bool:
    if not isinstance(test, dict):
        return _as_text(test) == value
    return all(searcher(want)(value) if how == "$re" else want in value for how, want in test.items())


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
