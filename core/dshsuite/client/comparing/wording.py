"""A comparison in words, the same in the panel and the CLI."""

from collections.abc import Callable
from statistics import fmean

from dshsuite.client.comparing.figures import (
    SIGNIFICANCE,
    Spread,
    VariantResult,
    chance_of_lower,
    chance_of_solved,
    leader_of,
    results_of,
)
from dshsuite.client.comparing.records import Comparison, RunOutcome, TrialRun
from dshsuite.i18n import _, ngettext
from dshsuite.pricing.money import format_cost, format_money
from dshsuite.text import clock_duration, one_line


def _outcome_label(outcome: RunOutcome) -> str:
    return {
        "planned": _("not started"),
        "running": _("working"),
        "solved": _("solved"),
        "flagged": _("flagged"),
        "failed": _("check failed"),
        "unchecked": _("not checked"),
        "capped": _("over its share"),
        "asked": _("needed you"),
        "error": _("ended in an error"),
        "stopped": _("stopped"),
    }[outcome]


def run_label(run: TrialRun) -> str:
    label = _outcome_label(run.outcome)
    return _("{result}, by a fallback", result=label) if run.fell_back else label


def headings() -> list[str]:
    return [_("variant"), _("solved"), _("flagged"), _("cost a run"), _("time"), _("requests")]


def result_cells(result: VariantResult, currency: str) -> list[str]:
    """Return the cells under `headings`. A figure is the mean, with the lowest and the highest."""
    cost, seconds, requests = result.spreads.values()
    is_unpriced = seconds is not None and cost is None
    return [
        one_line(result.variant),
        f"{len(result.solved)}/{len(result.runs)}",
        str(result.flagged),
        _("unpriced") if is_unpriced else _spread(cost, lambda amount: format_money(amount, currency)),
        _spread(seconds, clock_duration),
        _spread(requests, lambda count: f"{round(count, 1):g}"),
    ]


def progress(comparison: Comparison) -> str:
    unpriced = sum(run.unpriced for run in comparison.runs)
    return _(
        "{done} of {count} runs, {spent} of {budget}",
        done=sum(run.counts for run in comparison.runs),
        count=len(comparison.runs),
        spent=format_cost(comparison.spent, unpriced, comparison.currency),
        budget=format_money(comparison.budget, comparison.currency),
    )


def verdict(comparison: Comparison) -> list[str]:
    """Return what the runs do and do not show, and what may distort them."""
    lines = _findings([result.evidence for result in results_of(comparison)])
    errors, stand_ins = comparison.runs_that_are("error"), sum(run.fell_back for run in comparison.runs)
    if errors:
        lines.append(
            ngettext(
                "{count} run ended in an error, and is left out of this verdict: {problem}",
                "{count} runs ended in an error, and are left out of this verdict: {problem}",
                len(errors),
                problem=one_line(errors[-1].problem or "", 120),
            )
        )
    if stand_ins:
        lines.append(
            ngettext(
                "{count} run fell back to another model, and is left out of this verdict.",
                "{count} runs fell back to another model, and are left out of this verdict.",
                stand_ins,
            )
        )
    capped = len(comparison.runs_that_are("capped"))
    if capped:
        lines.append(
            ngettext(
                "{count} run was cut off at its share of the budget, and counts as not solved.",
                "{count} runs were cut off at their share of the budget, and count as not solved.",
                capped,
            )
        )
    if any(run.unpriced for run in comparison.runs):
        lines.append(_("Some calls have no known price. The budget does not limit those."))
    return lines


def _findings(results: list[VariantResult]) -> list[str]:
    leader = leader_of(results)
    if not all(result.runs for result in results):
        return [_("Too few runs to tell: a variant has none to judge it by.")]
    if leader is None:
        return [_("No finished run solved the task.")]
    others, name = [result for result in results if result is not leader], one_line(leader.variant, 60)
    chance = max(chance_of_solved(leader, other) for other in others)
    if chance <= SIGNIFICANCE:
        lines = [_("{name} solves this task most often (p {p}).", name=name, p=_chance(chance))]
    else:
        lines = [_("Too few runs to tell which variant solves this task most often.")]
    if all(result.costs for result in results):
        cheapest = min(results, key=lambda result: fmean(result.costs))
        chance = max(chance_of_lower(cheapest.costs, each.costs) for each in results if each is not cheapest)
        name = one_line(cheapest.variant, 60)
        if any(run.outcome in ("capped", "asked") for run in cheapest.runs):
            lines.append(_("{name} spent the least, but not all its runs got to their end.", name=name))
        elif chance <= SIGNIFICANCE:
            lines.append(_("{name} costs the least a run (p {p}).", name=name, p=_chance(chance)))
        else:
            lines.append(_("Too few runs to tell which costs the least."))
    return lines


def _chance(chance: float) -> str:
    return "< 0.001" if chance < 0.001 else f"= {chance:.3f}"


def _spread(spread: Spread | None, show: Callable[[float], str]) -> str:
    if spread is None:
        return "-"
    low, high = show(spread.low), show(spread.high)
    return show(spread.mean) if low == high else f"{show(spread.mean)} ({low}-{high})"
