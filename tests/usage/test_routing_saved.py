"""What routing saved or cost in the real DSH, against the scripted model's own bill."""

import shutil
import time

import pytest

from dshsuite.client import HomeControl
from dshsuite.demo.script import Fail, bash, call
from dshsuite.demo.web import WebDsh
from dshsuite.features.savings.api import savings_report
from dshsuite.features.savings.ledger import Ledger
from dshsuite.pricing.settings import prices_in
from dshsuite.store.served_calls import ServedCalls
from tests.steering.support import kill_engine
from tests.support import FLASH, PRO, eventually, open_panel, write_settings
from tests.usage.support import DEEPSEEK

PRICES = f"""
prices:
  models:
    - {{model: {FLASH}, input: 1000, cache_read: 100, output: 3000}}
    - {{model: {PRO}, input: 5000, cache_read: 500, output: 9000}}
"""


@pytest.fixture
def home(web):
    write_settings(web.sandbox.home, PRICES)
    return web.sandbox.home


def charges(dsh, session):
    return [charge for charge in dsh.sandbox.model.bill if charge.session == session]


def cost(dsh, charge, model=None, cached=None):
    """On `model`, and with `cached` tokens read from the cache, if those are given."""
    cached = charge.cache_read if cached is None else cached
    tokens = {"input": prompt(charge) - cached, "cache_read": cached, "output": charge.output}
    return prices_in(HomeControl(dsh.sandbox.home).config).cost(
        DEEPSEEK, model or charge.model, time.time(), **tokens
    )


def prompt(charge):
    return charge.input + charge.cache_read


def figures(dsh, cli, session, calls):
    """The session's row, once the engine has booked so many calls."""
    served = ServedCalls(HomeControl(dsh.sandbox.home).db)
    eventually(lambda: sum(each.calls for each in served.of_root(session)) == calls)
    rows = cli("usage", "--by", "session", "--json").json["rows"]
    return next(row for row in rows if row["session"] == session)


def cache_entries(home, session):
    return Ledger(HomeControl(home).db).latest(9, session=session, technique="cache")


async def test_a_turn_on_strong_costs_its_price_and_two_lost_caches_even_after_tier_off(web, home, cli):
    session = web.create()
    web.run(session, "On flash")
    alone = figures(web, cli, session, 1)
    assert (alone["routing_saved"], alone["all_strong_cost"] > alone["cost"]) == (0, True)

    for mode in ("strong", "off"):
        web.command(session, f"/tier {mode}")
        web.run(session, f"With {mode}: " + "and so on " * 200)
    row, (first, strong, back) = figures(web, cli, session, 3), charges(web, session)
    assert [first.model, strong.model, back.model] == [FLASH, PRO, FLASH]
    stock = (
        cost(web, first) + cost(web, strong, FLASH, prompt(first)) + cost(web, back, FLASH, prompt(strong))
    )
    assert row["routing_saved"] == pytest.approx(stock - row["cost"])
    assert row["cache_lost"] == prompt(first) - strong.cache_read + prompt(strong) - back.cache_read
    assert not cache_entries(home, session)
    assert savings_report(HomeControl(home), {}).switch_cost >= row["cache_lost_cost"] > 0
    assert f"All-strong ({PRO}) would have cost about $" in cli("usage").out
    async with open_panel(home) as panel:
        await panel.press("5")
        await panel.shows("than stock DSH's", "our overhead", "All-strong")


def test_a_change_of_effort_alone_is_booked(default_web, cli):
    web, session = default_web, default_web.create()
    web.run(session, "Think")
    web.command(session, "/tier strong")
    web.sandbox.model.cache.clear()  # Other sessions have left their prefix at this effort.
    web.run(session, "Think harder")

    row, (first, second) = figures(web, cli, session, 2), charges(web, session)
    assert (first.model, second.model, second.effort) == (FLASH, FLASH, "max")
    assert row["cache_lost"] == prompt(first)
    assert row["routing_saved"] == -row["cache_lost_cost"] < 0


def test_a_pick_moves_the_own_route_and_its_lost_cache_is_the_users(web, home, cli):
    session = web.create()

    def pick(model):
        web.rpc("session/selectModel", request={"sessionId": session, "provider": DEEPSEEK, "model": model})

    web.run(session, "On flash")
    pick(PRO)
    try:
        web.run(session, "On pro, as picked")
        picked = figures(web, cli, session, 2)
        web.command(session, "/tier cheap")
        web.run(session, "On flash, as routed")
    finally:
        pick(FLASH)  # A pick is also the default of new sessions.
    assert (picked["routing_saved"], picked["cache_lost"]) == (0, 0)
    _first, second, third = charges(web, session)
    saved = cost(web, third, PRO, prompt(second)) - cost(web, third)
    assert (third.model, figures(web, cli, session, 3)["routing_saved"]) == (FLASH, pytest.approx(saved))


def test_side_calls_count_against_routing_and_a_compaction_loses_no_cache_of_ours(web, home, cli):
    session = web.create()
    web.sandbox.model.script(bash("seq 3000"), session=session)
    web.run(session, "Count")
    assert web.command(session, "/compact")["kind"] == "success"
    web.command(session, "/tier strong")
    web.run(session, "Go on")
    before = figures(web, cli, session, 4)
    assert before["cache_lost"] == 0

    web.command(session, "/advisor Is this wise?")
    eventually(lambda: figures(web, cli, session, 4)["calls"] == 5)
    advice = cost(web, web.sandbox.model.bill[-1])
    assert figures(web, cli, session, 4)["routing_saved"] == pytest.approx(before["routing_saved"] - advice)


def test_a_fallback_with_no_price_is_not_called_free(web, home, cli):
    session = web.create()
    web.run(session, "On flash")
    cli("config", "set", "tiers.cheap.fallback", "[{provider: backup, model: b1}]", "--session", session)
    web.sandbox.model.script(Fail(402), session=session)
    web.run(session, "On the fallback")

    row = figures(web, cli, session, 2)
    assert (row["routing_saved"], row["uncompared"]) == (None, 1)
    assert row["cache_lost"] == prompt(charges(web, session)[0])


def test_a_worker_is_compared_with_its_parents_own_route(web, home, cli):
    session = web.create()
    errand = call("tier_worker", task="Look closely", tier="strong")
    web.sandbox.model.script(errand, session=session)
    web.run(session, "Delegate")

    figures(web, cli, session, 3)
    (work,) = [charge for charge in web.sandbox.model.bill if charge.model == PRO]
    rows = cli("usage", "--by", "session", "--json").json["rows"]
    (saved,) = [row["routing_saved"] for row in rows if row["parent"] == session]
    assert saved == pytest.approx(cost(web, work, FLASH) - cost(web, work))


def test_figures_begin_with_the_install_and_outlast_the_engine_and_the_log(sandbox, cli):
    write_settings(sandbox.home, PRICES)
    with WebDsh(sandbox) as dsh:
        session = dsh.create()
        dsh.run(session, "Before the install")
    total = cli("usage", "--json").json["total"]
    assert (total["routing_saved"], total["all_strong_cost"]) == (0, None)
    assert "stock DSH" not in cli("usage").out

    sandbox.install()
    with WebDsh(sandbox) as dsh:
        dsh.run(session, "After the install")
        assert figures(dsh, cli, session, 1)["routing_saved"] == 0
        kill_engine(sandbox.home)
        dsh.command(session, "/tier strong")
        dsh.run(session, "On strong")
        row, (stock, installed, strong) = figures(dsh, cli, session, 2), charges(dsh, session)
    assert row["cache_lost"] == min(prompt(installed), prompt(strong))
    lost_to_our_tools = sum(entry.rebilled for entry in cache_entries(sandbox.home, session))
    assert lost_to_our_tools == prompt(stock) - installed.cache_read

    shutil.rmtree(sandbox.home.session_logs)
    kept = figures(dsh, cli, session, 2)
    assert (kept["cost"], kept["routing_saved"]) == (
        pytest.approx(row["cost"] - cost(dsh, stock)),
        row["routing_saved"],
    )
