"""Steering and alerts in the panel, against the real DSH."""

import asyncio

from dshsuite.client import HomeControl
from dshsuite.demo.script import Fail, Hang, Say, call
from dshsuite.i18n import phrase
from dshsuite.store.journal import Journal
from dshsuite_tui.app import SuiteApp
from tests.steering.support import BY_THE_TOKEN, DATABASE, need_of
from tests.support import PRO, eventually, open_panel, write_settings

SMALL = (80, 24)


def footer(panel):
    return panel.text.splitlines()[-1]


async def test_keys_send_answer_resume_and_stop_on_a_small_screen(web):
    model, session = web.sandbox.model, web.create()
    write_settings(web.sandbox.home, BY_THE_TOKEN)
    web.command(session, "/budget 5 pause")
    odd = {
        "id": "odd",
        "question": "Keep [/b] list[int]?",
        "multi_select": True,
        "options": [{"label": "[b]"}],
    }
    model.script(
        Say("I **need** a store.") + call("ask_user_question", questions=[DATABASE, odd]),
        Hang(),
        session=session,
    )
    async with open_panel(web.sandbox.home, SMALL) as panel:
        await panel.select(session)
        await panel.press("m", "h", "i", "enter")
        await panel.until(lambda: "A answer" in footer(panel))
        assert "? help  q quit" in footer(panel)
        await panel.press("A")
        await panel.shows("│  I need a store.", "Which database?", "One file")
        await panel.press("j", "enter")
        await panel.shows("Keep [/b] list[int]?")
        await panel.press("space", "enter")
        await panel.until(lambda: "r resume" in footer(panel))
        await panel.press("r")
        await panel.shows("spend its budget once more", "session budget: $")
        await panel.press("tab", "enter")
        await panel.until(lambda: len(model.of(session)) == 2)
        await panel.press("x", "tab", "enter")
        await asyncio.to_thread(web.wait, session)

    assert model.of(session)[0].user_text.startswith("hi")
    assert '["SQLite"]' in model.of(session)[1].results[0]
    assert '["[b]"]' in model.of(session)[1].results[0]


async def test_a_dialog_closes_when_its_plan_is_answered_elsewhere(web):
    model, session = web.sandbox.model, web.create()
    web.command(session, "/plan")
    model.script(call("exit_plan_mode", plan="# Move the index\n" + "A step.\n" * 80), session=session)
    web.prompt(session, "Plan")
    async with open_panel(web.sandbox.home, SMALL) as panel:
        await panel.select(session)
        await panel.until(lambda: "A answer" in footer(panel))
        await panel.press("A")
        await panel.shows("│  Move the index", "Keep planning", "esc for later")
        await asyncio.to_thread(web.command, session, "/reject")
        await panel.until(lambda: not panel.app.screen.is_modal)


async def test_a_message_that_was_refused_is_offered_again(web):
    session = web.create()
    async with open_panel(web.sandbox.home) as panel:
        await panel.select(session)
        await panel.press("m", *"/stop", "enter")
        await panel.tells("No turn is running")
        await panel.press("m")
        assert panel.app.screen.query_one("TextBox").text == "/stop"


async def test_panes_that_do_not_fit_are_one_key_away(web):
    session = web.create()
    await asyncio.to_thread(web.command, session, "/graded Build a page")
    async with open_panel(web.sandbox.home, SMALL) as panel:
        await panel.select(session)
        await panel.shows("╭─ Now", "╭─ Graded", "] more")
        assert "Timeline" not in panel.text
        await panel.press("]", "]")
        await panel.shows("╭─ Route", "╭─ Timeline")


async def test_the_palette_runs_a_slash_command_in_the_selected_session(web):
    session = web.create()
    async with open_panel(web.sandbox.home) as panel:
        await panel.select(session)
        await panel.press("colon", *"/bud")
        await panel.shows("/budget")
        panel.app.screen.query_one("Input").value = "/tier strong"
        await panel.shows("run in")
        await panel.press("enter")
        await panel.shows("Mode strong")
    web.run(session, "Hello")

    assert [request.model for request in web.sandbox.model.of(session)] == [PRO]


async def test_a_readonly_panel_offers_no_steering(web):
    session = web.create()
    async with open_panel(web.sandbox.home, readonly=True) as panel:
        await panel.select(session)
        await panel.press("m", "x", "A", "r")
        assert not panel.app.screen.is_modal
        assert "message" not in footer(panel)
        await panel.press("colon")
        await panel.shows("narrow the list")
        assert "/stop" not in panel.text
        await panel.press(*"stop")
        await panel.shows("stop the turn  This panel is read-only.")


async def test_roots_alert_once_and_history_stays_quiet(web, monkeypatch):
    model, written = web.sandbox.model, []
    monkeypatch.setattr(SuiteApp, "write_to_terminal", lambda _app, sequence: written.append(sequence))
    journal = Journal(HomeControl(web.sandbox.home).db)
    old, new = web.create(), web.create()
    model.script(call("ask_user_question", questions=[DATABASE]), session=old)
    web.prompt(old, "Ask")
    journal.record(old, "fallback", phrase("an old fallback"), "warning")

    def notices():
        return [sequence for sequence in written if "dshsuite: " in sequence or "notify;" in sequence]

    await asyncio.to_thread(eventually, lambda: need_of(web.sandbox.home, old))
    async with open_panel(web.sandbox.home) as panel:
        asking = call("ask_user_question", questions=[DATABASE])
        steps = [(Say("Done."), "finished"), (Fail(400, "bad request"), "failed"), (asking, "")]
        for count, (line, word) in enumerate(steps, 1):
            model.script(line, session=new)
            await asyncio.to_thread(web.prompt, new, "Work")
            await panel.until(lambda count=count: len(notices()) >= count)
            assert word in notices()[-1]
        journal.record(new, "fallback", phrase("fell back to b1"), "warning")
        await panel.tells(": fell back to b1")
        await panel.until(lambda: len(notices()) >= 4)

    assert len(notices()) == written.count("\a") == 4
    assert any("\x1b]2;" in sequence and " waiting" in sequence for sequence in written)
    assert written[-1].endswith("\x1b[23;2t")
