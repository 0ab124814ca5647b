"""Turns what the user typed into a comparison that is ready to run."""

import math
import re
import time
import uuid
from collections.abc import Sequence
from itertools import combinations

from msgspec import Struct

from dshsuite.client.comparing.records import Comparison, TrialRun, Variant
from dshsuite.client.starting import check_task, new_session_id
from dshsuite.config.parse import parse_value
from dshsuite.config.ui import UiSettings
from dshsuite.contracts.control import Control
from dshsuite.contracts.tasks import NewTask
from dshsuite.errors import UsageError
from dshsuite.home.paths import typed_path
from dshsuite.i18n import _
from dshsuite.text import one_line

DEFAULT_RUNS = 4
"""With fewer, not even all solved against none solved is beyond chance."""
MOST_RUNS = 100
AS_SET = "default"
_FIXED_KEYS = re.compile(r"(budgets|isolation|ui|prices)\b|checks(\.command|\.always)?$")
_NEXT_PAIR = re.compile(r",(?=\s*[\w.-]+\s*=)")


class ComparisonOrder(Struct, frozen=True):
    task: str = ""
    cwd: str = "."
    check: str = ""
    variants: Sequence[str] = ()
    budget: float = 0
    runs: int = DEFAULT_RUNS
    parallel: int = 1


def parse_variant(text: str) -> Variant:
    """Read `KEY=VALUE,KEY=VALUE`. The word `default` changes no setting."""
    name, settings = text.strip() or AS_SET, {}
    for pair in () if name.lower() == AS_SET else _NEXT_PAIR.split(name.rstrip(",")):
        key, _equals, value = (part.strip() for part in pair.partition("="))
        key = key.lower()
        if not (key and value):
            raise UsageError(
                _("Write a setting as KEY=VALUE, such as tiers.mode=cheap, not {text}.", text=pair)
            )
        if key in settings:
            raise UsageError(_("{key} is given twice in one variant.", key=key))
        if _FIXED_KEYS.match(key):
            raise UsageError(_("{key} is the same for all runs of a comparison.", key=key))
        settings[key] = parse_value(value)
    return Variant(name, settings)


def plan_comparison(control: Control, order: ComparisonOrder) -> Comparison:
    """Refuse an order of which any run could not start. Nothing is saved."""
    variants = [parse_variant(text) for text in order.variants]
    if len(variants) < 2 or any(one.settings == other.settings for one, other in combinations(variants, 2)):
        raise UsageError(_("Give two or more different variants. The word default changes no setting."))
    if not order.check.strip():
        raise UsageError(_("A comparison needs a check, which decides whether a run has solved the task."))
    if not 0 < order.budget < math.inf:
        raise UsageError(_("A comparison needs a budget above 0, for all its runs together."))
    if min(order.runs, order.parallel) < 1 or order.runs * len(variants) > MOST_RUNS:
        raise UsageError(_("Each variant needs a run, and all together may have {count}.", count=MOST_RUNS))
    comparison = Comparison(
        id=uuid.uuid4().hex[:8],
        task=order.task.encode(errors="replace").decode(),
        project=str(typed_path(order.cwd)),
        check=order.check,
        budget=order.budget,
        currency=control.config.section(UiSettings).currency,
        parallel=order.parallel,
        created_at=time.time(),
        variants=variants,
        runs=[
            TrialRun(new_session_id(), variant.name) for _round in range(order.runs) for variant in variants
        ],
    )
    for run in comparison.runs[: len(variants)]:
        check_task(control, task_of(comparison, run, order.budget))
    return comparison


def task_of(comparison: Comparison, run: TrialRun, limit: float) -> NewTask:
    """Return a run's task. A failed check brings in the strong tier only if its variant says so."""
    variant = next(each for each in comparison.variants if each.name == run.variant)
    number = comparison.runs.index(run) // len(comparison.variants) + 1
    return NewTask(
        comparison.task,
        comparison.project,
        budget=limit,
        check=comparison.check,
        isolate=True,
        title=f"{one_line(variant.name, 40)} #{number}: {one_line(comparison.task, 36)}",
        settings={
            "checks.escalate": False,
            **variant.settings,
            "checks.always": True,
            "budgets.action": "pause",
        },
    )
