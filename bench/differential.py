"""Generated sessions on stock DSH and with dshsuite's defaults: do we ever achieve less, or cost more?"""

from collections.abc import Iterator

from bench._figures import Figure
from tests.differential.compare import FIXED_TEXT_TOKENS, compare

BATCHES = 8
SCRIPTS_PER_BATCH = 25
"""They share a home and two boots on each side."""
OWN_MODELS = ("deepseek-flash", "deepseek-flash", "deepseek-flash", "deepseek-v4-flash")
"""By batch. The last is a gateway's name for the model, which DSH does not list."""


def run() -> Iterator[Figure]:
    comparisons = []
    for batch in range(BATCHES):
        seeds = range(batch * SCRIPTS_PER_BATCH, (batch + 1) * SCRIPTS_PER_BATCH)
        comparisons += compare(seeds, OWN_MODELS[batch % len(OWN_MODELS)])

    achieved = sum(len(each.stock.achieved) for each in comparisons)
    yield Figure("scripts", len(comparisons), "", f"stock DSH completed or accepted {achieved} things")
    yield Figure(
        "scripts in which the provider refused a tier", sum(each.met_a_refusal for each in comparisons), ""
    )
    short = {each.scenario.seed: each.shortfalls[0] for each in comparisons if each.shortfalls}
    yield Figure("scripts in which dshsuite achieved less", len(short), "", _seeds(short), at_most=0)
    extra = {each.scenario.seed: round(each.extra_input) for each in comparisons if each.has_comparable_cost}
    dear = {seed: tokens for seed, tokens in extra.items() if tokens > FIXED_TEXT_TOKENS}
    yield Figure("scripts that asked for no tier and ended alike", len(extra), "")
    yield Figure(
        "most uncached input above stock's in one of those",
        max(extra.values()),
        "tok",
        _seeds(dear),
        at_most=FIXED_TEXT_TOKENS,
    )


def _seeds(findings: dict[int, object]) -> str:
    return "; ".join(f"seed {seed}: {finding}" for seed, finding in findings.items())
