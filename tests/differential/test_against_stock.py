"""A few of the scenarios that `python -m bench differential` plays by the hundred."""

from tests.differential.compare import FIXED_TEXT_TOKENS, compare

SEEDS = (1, 3, 5, 9)
"""Between them: every kind of action, a stuck model, and a provider that refuses a tier."""


def test_dshsuite_does_what_stock_dsh_does_for_no_more_than_its_fixed_text():
    comparisons = compare(SEEDS)
    assert {each.scenario.seed: each.shortfalls for each in comparisons if each.shortfalls} == {}
    extra = {each.scenario.seed: each.extra_input for each in comparisons if each.has_comparable_cost}
    assert max(extra.values()) <= FIXED_TEXT_TOKENS, extra

    achieved = " ".join(text for each in comparisons for text in each.stock.achieved)
    for kind in ("finished", "image seen", "/compact", "/plan", "child finished", "bash", "BLOCKED:"):
        assert kind in achieved
    shown = {name for each in comparisons for name in each.suite.shown}
    assert {"progress", "unread", "tier", "check passed", "restored"} <= shown
    assert any(each.met_a_refusal for each in comparisons)
