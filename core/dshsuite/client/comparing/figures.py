"""What the runs of a comparison add up to, and how likely it is that a difference is chance."""

from collections.abc import Sequence
from math import comb
from statistics import fmean

from msgspec import Struct

from dshsuite.client.comparing.records import Comparison, TrialRun

SIGNIFICANCE = 0.05


class Spread(Struct, frozen=True):
    mean: float
    low: float
    high: float


class VariantResult(Struct, frozen=True):
    variant: str
    runs: list[TrialRun]
    """Those that count."""
    spent: float | None
    """With the runs that were stopped. None if no call has a price."""

    @property
    def solved(self) -> list[TrialRun]:
        return [run for run in self.runs if run.outcome == "solved"]

    @property
    def evidence(self) -> "VariantResult":
        return VariantResult(self.variant, [run for run in self.runs if run.is_evidence], self.spent)

    @property
    def flagged(self) -> int:
        return sum(run.outcome == "flagged" for run in self.runs)

    @property
    def costs(self) -> list[float]:
        """Empty if any call has no price, as the others would understate the cost."""
        return [] if any(run.unpriced for run in self.runs) else [run.cost or 0 for run in self.runs]

    @property
    def spreads(self) -> dict[str, Spread | None]:
        figures: dict[str, Sequence[float]] = {
            "cost": self.costs,
            "seconds": [run.seconds for run in self.runs],
            "requests": [run.requests for run in self.runs],
        }
        return {name: Spread(fmean(of), min(of), max(of)) if of else None for name, of in figures.items()}


def results_of(comparison: Comparison) -> list[VariantResult]:
    results = []
    for variant in comparison.variants:
        runs = [run for run in comparison.runs if run.variant == variant.name]
        spent = sum(run.cost or 0 for run in runs)
        is_unknown = not spent and any(run.unpriced for run in runs)
        results.append(
            VariantResult(variant.name, [run for run in runs if run.counts], None if is_unknown else spent)
        )
    return results


def leader_of(results: Sequence[VariantResult]) -> VariantResult | None:
    """Return the variant that solved the largest share of its runs; of several, the cheapest."""
    return min(
        (result for result in results if result.solved),
        key=lambda each: (-len(each.solved) / len(each.runs), not each.costs, fmean(each.costs or [0])),
        default=None,
    )


def best_run(comparison: Comparison) -> TrialRun | None:
    """Return the leader's cheapest solved run."""
    leader = leader_of(results_of(comparison))
    return min(leader.solved, key=lambda run: (run.cost or 0, run.seconds)) if leader else None


def next_limit(comparison: Comparison) -> float | None:
    """Return what the next run may spend: an equal share, or what is left. None if that is nothing.

    A run is held only between requests, so the most by which one has passed its limit is kept in reserve.
    """
    running = comparison.runs_that_are("running")
    excess = max(0, *((run.cost or 0) - run.limit for run in comparison.runs))
    left = comparison.budget - comparison.spent - sum(run.limit + excess for run in running) - excess
    share = comparison.budget / len(comparison.runs)
    return min(share, left) if left > share / 100 else None


def chance_of_solved(one: VariantResult, other: VariantResult) -> float:
    """Return the two-sided p of Fisher's exact test on the solved runs."""
    size, other_size, solved = len(one.runs), len(other.runs), len(one.solved) + len(other.solved)
    ways = [comb(size, own) * comb(other_size, solved - own) for own in range(solved + 1)]
    return sum(each for each in ways if each <= ways[len(one.solved)]) / sum(ways)


def chance_of_lower(one: Sequence[float], other: Sequence[float]) -> float:
    """Return the two-sided p of the exact rank-sum test that `one` is lower. A tie counts against it."""
    inversions = sum(own >= theirs for own in one for theirs in other)
    orders = comb(len(one) + len(other), len(one))
    return min(1, 2 * _orders_within(len(one), len(other), inversions) / orders)


def _orders_within(size: int, other_size: int, inversions: int) -> int:
    """Count the orders of two groups with at most so many pairs in which the first group's is higher."""
    counts = [1] + [0] * inversions  # They become the coefficients of a Gaussian binomial.
    for step in range(1, size + 1):
        for pairs in reversed(range(other_size + step, len(counts))):
            counts[pairs] -= counts[pairs - other_size - step]
        for pairs in range(step, len(counts)):
            counts[pairs] += counts[pairs - step]
    return sum(counts)
