"""Comparisons: their statistics and limits, and whole ones in the real DSH."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.client.comparing import wording
from dshsuite.client.comparing.figures import chance_of_lower, next_limit
from dshsuite.client.comparing.planning import parse_variant
from dshsuite.client.comparing.records import Comparison, TrialRun, Variant, all_comparisons, is_running
from dshsuite.demo.script import Say, bash
from tests.support import FLASH, PRO, open_panel, write_settings

posix_only = pytest.mark.posix("the scripts are for bash")


def comparison_of(budget=1, **runs):
    """Each run is an outcome and a cost."""
    trials = [TrialRun("", name, outcome, 0.25, cost) for name, own in runs.items() for outcome, cost in own]
    return Comparison("id", "", "", "", budget, "USD", 1, 0, [Variant(name, {}) for name in runs], trials)


@given(st.permutations(range(8)), st.integers(1, 7))
def test_the_rank_sum_test_is_exact(ranks, size):
    sums = [sum(group) for group in combinations(ranks, size)]
    share = sum(each <= sum(ranks[:size]) for each in sums) / len(sums)
    assert chance_of_lower(ranks[:size], ranks[size:]) == pytest.approx(min(1, 2 * share))


def test_a_difference_is_claimed_only_where_the_runs_show_it():
    def verdict(runs):
        return wording.verdict(comparison_of(a=[("solved", 0.2)] * runs, b=[("flagged", 0.1)] * runs))

    assert [line[:20] for line in verdict(3)] == ["Too few runs to tell"] * 2
    assert verdict(4) == [
        "a solves this task most often (p = 0.029).",
        "b costs the least a run (p = 0.029).",
    ]


def test_an_outage_or_a_cut_off_run_makes_no_winner():
    def verdict(outcome):
        return " ".join(wording.verdict(comparison_of(a=[("solved", 0.2)] * 4, b=[(outcome, 0.1)] * 4)))

    assert "(p" not in verdict("error")
    assert "4 runs ended in an error" in verdict("error")
    assert "costs the least" not in verdict("asked")


def test_later_runs_make_up_for_one_that_passed_its_share():
    def limit_after(cost):
        return next_limit(comparison_of(a=[("capped", cost), ("planned", 0)], b=[("planned", 0)] * 2))

    assert [limit_after(cost) for cost in (0.1, 0.5625, 0.7)] == [0.25, 0.125, None]


def test_bad_orders_start_nothing(cli, control, tmp_path):
    assert parse_variant(" Tiers.Mode = cheap, a.b={c: 1, d: 2},").settings == {
        "tiers.mode": "cheap",
        "a.b": {"c": 1, "d": 2},
    }
    order = ("compare", "Fix.", "--cwd", tmp_path, "--check", "true", "--with", "default")
    for other in ("default", "cheap", "tiers.mode=dear", "no.such=1", "budgets.session=9"):
        assert cli(*order, "--with", other, "--budget", 1).status == 2
    for budget in ((), ("--budget", 0), ("--budget", "nan")):
        assert cli(*order, "--with", "tiers.mode=cheap", *budget).status == 2
    assert not all_comparisons(control.home)


def only_pro_solves(request):
    if request.results:
        return Say("Done.")
    return bash(f"echo {'right' if request.model == PRO else 'wrong'} > answer.md")


@posix_only
def test_each_variant_runs_with_its_settings_and_the_best_is_merged(web, cli):
    project, model = web.sandbox.workspace("compared", {"answer.md": "none\n"}), web.sandbox.model
    write_settings(web.sandbox.home, "checks: {rounds: 0}")
    model.script(*[only_pro_solves] * 8)
    variants = ("--with", "tiers.mode=cheap", "--with", "tiers.mode=strong,savings.level=off")
    order = ("compare", "Answer.", "--cwd", project, "--check", "grep -q right answer.md", *variants)
    cheap, strong = cli(*order, "--runs", 2, "--parallel", 4, "--budget", 5, "--json").json

    billed = {session["id"]: session["cost"] for session in cli("sessions", "--json").json}
    for result, wanted, solved in ((cheap, FLASH, 0), (strong, PRO, 2)):
        sessions = [run["session"] for run in result["sessions"]]
        assert [request.model for session in sessions for request in model.of(session)] == [wanted] * 4
        assert (result["runs"], result["solved"], result["requests"]) == (2, solved, 4)
        assert 0 < result["cost"] == pytest.approx(sum(billed[session] for session in sessions))
    assert "Too few runs" in strong["verdict"]
    assert (project / "answer.md").read_text() == "none\n"
    assert cli("merge", strong["best"], "--yes").status == 0
    assert (project / "answer.md").read_text() == "right\n"
    assert cli("comparisons", "discard", strong["comparison"], "--yes").status == 0
    assert str(project) not in cli("copies").out


@posix_only
async def test_the_panel_starts_a_comparison_that_its_budget_ends(web):
    home, model = web.sandbox.home, web.sandbox.model
    project = web.sandbox.workspace("capped", {"answer.md": "none\n"})
    model.script(*[only_pro_solves] * 8)
    async with open_panel(home, size=(80, 24)) as panel:
        await panel.press("V", "n")
        await panel.shows("New comparison")
        for field, value in {"#folder": str(project), "#check": "true"}.items():
            panel.app.screen.query_one(field).value = value
        await panel.press(*"Go", "enter")
        await panel.shows("needs a budget")
        panel.app.screen.query_one("#budget").value = "0.000001"
        await panel.press("enter")
        await panel.shows("1 of 8 runs", "over its share", "too small for another run")
        await panel.until(lambda: not is_running(home, all_comparisons(home)[0]))
    assert len([request for request in model.requests if request.tools]) == 1
    assert not web.is_running(all_comparisons(home)[0].runs[0].session)
