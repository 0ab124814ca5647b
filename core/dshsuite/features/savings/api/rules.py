"""Lists the user's rules, tries them on a sample, and imports them from an `edg.json`."""

import json
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from pydantic import ValidationError

from dshsuite.config.scope import DEFAULT, Scope
from dshsuite.contracts.control import Control
from dshsuite.errors import Refusal
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.originals import folder_of, new_name
from dshsuite.features.savings.result import Result, text_of_read
from dshsuite.features.savings.rules import apply
from dshsuite.features.savings.rules.model import Rule
from dshsuite.features.savings.rules.patterns import TooSlow
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping.reduction import MAX_CHARS, Reducer
from dshsuite.home.files import read_text
from dshsuite.i18n import _
from dshsuite.pricing.tokens import estimate


class RuleStatus(Struct, frozen=True):
    id: str
    edition: str
    state: Literal["active", "suspended", "shadowed"]
    hits: int
    rereads: int
    net: int
    shadowed_by: str | None = None

    @property
    def remark(self) -> str:
        if self.state == "suspended":
            return _("suspended: it cost more than it saved")
        return _("shadowed by {rule}", rule=self.shadowed_by) if self.shadowed_by else _("active")


class RuleTrial(Struct, frozen=True):
    """What one rule makes of a sample."""

    rule: str
    reason: str | None = None
    """Why it does not apply."""
    text: str | None = None
    before: int = 0
    after: int = 0


def rule_statuses(control: Control, scope: Scope = DEFAULT) -> list[RuleStatus]:
    """Return each rule's record, and whether it is suspended or shadowed by an earlier rule."""
    ledger = Ledger(control.db)
    statuses, in_force = [], list[Rule]()
    for rule in control.config.section(SavingsSettings, scope).rules:
        record = ledger.record_of(rule.edition)
        shadow = next((earlier.id for earlier in in_force if earlier.shadows(rule)), None)
        if record.is_suspended:
            statuses.append(RuleStatus(rule.id, rule.edition, "suspended", *record, shadow))
        else:
            statuses.append(
                RuleStatus(rule.id, rule.edition, "shadowed" if shadow else "active", *record, shadow)
            )
            in_force.append(rule)
    return statuses


def preview_rules(
    control: Control, workspace: Path, sample: Path, tool: str, arguments: dict[str, Any]
) -> list[RuleTrial]:
    """Try the rules in order on a file, as if `tool` had returned it, until one applies."""
    settings = control.config.section(SavingsSettings, Scope(str(workspace)))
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
            trials.append(RuleTrial(rule.id, str(reason)))
        else:
            return [*trials, RuleTrial(rule.id, None, reduction.text, reduction.before, reduction.after)]
    return trials


def import_rules(control: Control, file: Path, scope: Scope) -> tuple[list[str], list[str]]:
    """Save the file's valid nodes as rules, replacing any with the same id. Return the ids and faults."""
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
        rules = {rule.id: rule for rule in control.config.section(SavingsSettings, scope).rules} | imported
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
