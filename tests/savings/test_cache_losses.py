"""Which misses of the cache are ours."""

from dataclasses import replace

import pytest

from dshsuite.contracts.agent import Origin
from dshsuite.contracts.models import Route, Usage
from dshsuite.features.savings.costs.cache import CacheLoss, SentRequest, cache_loss
from tests.support import FLASH, PRO

OWN, MAX, STRONG = Route("deepseek", FLASH), Route("deepseek", FLASH, "max"), Route("deepseek", PRO)
TOOLS = frozenset({"bash", "read"})
BEFORE = SentRequest(0, 10, OWN, Origin(OWN, "default"), Usage(1_000, 9_000), TOOLS)
MISS = replace(BEFORE, started_at=20, ended_at=30, usage=Usage(10_500, 1_000))
SWITCH = CacheLoss(9_000, is_switch=True)


@pytest.mark.parametrize(
    ("change", "loss"),
    [
        ({"route": MAX}, SWITCH),
        ({"route": MAX, "own": Origin(Route("deepseek", FLASH, "high"), "default")}, SWITCH),
        ({"route": STRONG, "system_change": "replaced"}, SWITCH),
        ({"route": STRONG, "tools": TOOLS | {"ours"}}, SWITCH),
        ({"route": MAX, "started_at": 3_600}, SWITCH),
        ({"tools": TOOLS | {"ours"}}, CacheLoss(9_000, causes=("ours",))),
        ({"tools": TOOLS - {"bash"}, "only": ("read",)}, CacheLoss(9_000, causes=("bash",))),
        ({"persona": "terse", "system_change": "replaced"}, CacheLoss(9_000, causes=("persona",))),
    ],
)
def test_a_loss_that_we_cause_has_one_cause(change, loss):
    assert cache_loss(BEFORE, replace(MISS, **change), {"ours"}) == loss


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"route": STRONG, "own": Origin(STRONG, "launch")},
        {"route": MAX, "own": Origin(MAX, "pick", 15)},
        {"tools": TOOLS | {"another_plugins"}},
        {"route": MAX, "tools": TOOLS - {"bash"}},
        {"route": MAX, "system_change": "replaced"},
        {"route": MAX, "started_at": 200_000},
        {"route": MAX, "usage": Usage(500, 9_950)},
        {"persona": "terse", "system_change": "appended"},
    ],
)
def test_a_miss_that_stock_dsh_would_have_had_is_not_ours(change):
    assert cache_loss(BEFORE, replace(MISS, **change), {"ours"}) == CacheLoss()
