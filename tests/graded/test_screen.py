"""The Graded view, used as a person would."""

import asyncio

from dshsuite.features.graded.api import refused_orders
from dshsuite.features.graded.store import Runs
from tests.graded.plans import (
    PURPOSE,
    advanced,
    approved,
    audit,
    check_in,
    group,
    in_review,
    item,
    planning_lines,
)
from tests.support import open_panel


async def test_the_user_steers_a_run_from_the_panel(web, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = web.sandbox.model
    session = await asyncio.to_thread(in_review, web, group("Texts", item("English")))
    better = group("Texts", item("English [b]", check="echo fine"), verify="user")

    async def answer(key, *typed):
        await panel.press(key)
        await panel.until(lambda: panel.app.screen.is_modal)
        await panel.press(*typed, "enter")

    async with open_panel(web.sandbox.home, size=(80, 24)) as panel:
        await panel.select(session)
        await panel.shows("waiting", "Graded · review")
        await panel.press("3")
        await panel.shows("●review", PURPOSE)

        model.script(*planning_lines(better)[1:], session=session)
        await answer("R", *"why")
        await panel.shows("●review", "English [b]")
        assert "sent the plan back: why" in model.of(session)[-1].user_text

        await asyncio.to_thread(web.wait, session)
        model.script(check_in("English [b]"), session=session)
        await panel.press("A")
        await panel.shows("The engine will run these checks", "$ echo fine")
        await panel.press("tab", "enter")
        await panel.shows("Texts awaits your verdict")

        await asyncio.to_thread(web.wait, session)
        model.script(check_in("Texts", "L1"), session=session)
        await panel.press("j")
        await answer("v", "tab")
        await panel.shows("●final")

        await panel.press("j")
        await answer("r", *"no")
        await panel.shows("●develop")
        await panel.press("M")
        await panel.shows("0/1 · mode experience")
        await answer("e")
        report = await panel.until(lambda: "".join(path.read_text() for path in tmp_path.glob("graded-*.md")))

    assert "round 1, the user: pass" in report
    assert audit(web, session).run.items[0].remarks == ("no",)


async def test_a_run_starts_from_the_panel_in_the_selected_session(web):
    session = web.create()
    async with open_panel(web.sandbox.home) as panel:
        await panel.select(session)
        await panel.press("3", "t")
        await panel.shows("Start a graded run")
        await panel.press(*"poem", "enter")
        await panel.shows("●brainstorm", "★ poem")
        await panel.until(lambda: web.sandbox.model.of(session))

    assert "has started a graded run" in web.sandbox.model.of(session)[0].user_text


async def test_the_view_shows_the_latest_run_and_flags_falling_effort(control):
    async with open_panel(control.home, size=(80, 24), readonly=True) as panel:
        await panel.press("3")
        await panel.shows("No graded run yet")
        runs = Runs(control.db)
        with control.db.transaction():
            runs.add("older", None, approved(group("Earlier", item("x"))), 1)
            number = runs.add("job", None, advanced(approved(group("Parts", *map(item, "abcde"))), 4), 2)
            for title in "aaaaaabbbbbbccccccd":
                runs.count_call(number, title)

        await panel.shows("4/5", "▇▇▇▂ ← falling", "e works")
        assert "approve" not in panel.text
        await panel.press("g", "j", "enter")
        await panel.shows("▸ ○ Parts")
        await panel.press("right_square_bracket")
        await panel.shows("Earlier")


def test_the_view_offers_only_what_the_engine_would_take():
    run = advanced(approved(group("Parts", item("a"), item("b"))), 1)
    done, undone = run.items
    assert refused_orders(run, done).keys() == {"approve"}
    assert refused_orders(run, undone)["reopen"] == "b is still open."
    assert refused_orders(run, None).keys() == {"approve", "pass", "fail", "reopen", "revert"}
