"""Trying rules out, and taking them over from an `edg.json`."""

import json
from pathlib import Path
from typing import Any

from msgspec import Struct
from pydantic import ValidationError

from dshsuite.client import HomeControl
from dshsuite.config.scope import Scope
from dshsuite.errors import Refusal
from dshsuite.features.savings.originals import folder_of, new_name
from dshsuite.features.savings.rules import apply
from dshsuite.features.savings.rules.model import Rule
from dshsuite.features.savings.rules.patterns import TooSlow
from dshsuite.features.savings.shaping.reduction import MAX_CHARS, Reducer
from dshsuite.features.savings.shaping.result import Result, text_of_read
from dshsuite.features.savings.tokens import estimate
from dshsuite.home.files import read_text
from dshsuite.i18n import _


class Trial(Struct, frozen=True):
    """What one rule makes of a sample."""

    rule: str
    reason: str | None = None
    """Why it does not apply."""
    text: str | None = None
    before: int = 0
    after: int = 0


def preview(
    control: HomeControl, workspace: Path, sample: Path, tool: str, arguments: dict[str, Any]
) -> list[Trial]:
    """Try the rules in order on a file, as if `tool` had returned it, until one applies."""
    settings = control.config.settings(Scope(str(workspace))).savings
    if not settings.rules:
        raise Refusal(_("There are no rules. Add savings.rules to {path}.", path=control.home.config_file))
    text = _text_of(sample)
    if tool == "read":
        arguments, text = {"file_path": str(sample.absolute())} | arguments, _as_read(sample, text)
    result = Result(0, tool, arguments, text, cwd=str(workspace))
    reducer = Reducer(result, settings, estimate(text), lambda: folder_of(control.home) / new_name())
    trials = []
    for rule in settings.rules:
        try:
            if not apply.matches(rule, result):
                raise apply.Inapplicable(_("it is for other calls"))
            reduction = reducer.of_rule(rule, workspace)
        except (apply.Inapplicable, TooSlow) as reason:
            trials.append(Trial(rule.id, str(reason)))
        else:
            return [*trials, Trial(rule.id, None, reduction.text, reduction.before, reduction.after)]
    return trials


def import_rules(control: HomeControl, file: Path, scope: Scope) -> tuple[list[str], list[str]]:
    """Add the file's valid nodes, each in place of a rule with its id. Returns their ids, and the faults."""
    control.require_writable()
    try:
        graph = json.loads(_text_of(file))
    except (ValueError, RecursionError) as error:
        raise Refusal(_("{path} is not JSON: {error}", path=file, error=error)) from None
    nodes = graph.get("nodes") if isinstance(graph, dict) else graph
    if not isinstance(nodes, list):
        raise Refusal(_("{path} holds neither a list of nodes nor an object with nodes.", path=file))
    imported: dict[str, Rule] = {}
    faults = []
    for number, node in enumerate(nodes, 1):
        try:
            rule = Rule.from_node(node)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(map(str, fault["loc"]))
            faults.append(
                _("Node {number} is left out. {key}: {why}", number=number, key=key, why=fault["msg"])
            )
        else:
            if imported.setdefault(rule.id, rule) is not rule:
                faults.append(_("Node {number} is left out: an earlier one has its id.", number=number))
    if imported:
        rules = {rule.id: rule for rule in control.config.settings(scope).savings.rules} | imported
        plain = [rule.model_dump(mode="json", exclude_defaults=True) for rule in rules.values()]
        control.config.set("savings.rules", plain, scope)
    return list(imported), faults


def _text_of(file: Path) -> str:
    if file.stat().st_size > MAX_CHARS:
        raise Refusal(_("{path} is larger than {limit} bytes.", path=file, limit=f"{MAX_CHARS:,}"))
    return read_text(file)


def _as_read(file: Path, text: str) -> str:
    lines = text.removesuffix("\n").split("\n")
    return text_of_read(str(file.absolute()), 1, lines, len(lines))
