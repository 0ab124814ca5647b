"""The Now pane, the inbox and the budget gauge, against the real DSH."""

import asyncio

from dshsuite.client.status import current_status
from dshsuite.demo.script import CutOff, Hang, Say, bash, call
from dshsuite_tui.views.now import lines
from tests.steering.support import BY_THE_TOKEN
from tests.support import eventually, open_panel, write_settings

TODOS = [{"content": "Look", "status": "completed"}, {"content": "Mend [it]", "status": "in_progress"}]


async def test_the_pane_follows_a_turn_and_only_the_watched_session_streams(web, monkeypatch, tmp_path):
    monkeypatch.setattr(lines, "SILENCE_SECONDS", 0.5)
    model, home = web.sandbox.model, web.sandbox.home
    watched, other, go_on = web.create(), web.create(), tmp_path / "go-on"
    command = f"printf '\\033[31m%s\\n' $((6 * 7))-red; until [ -e {go_on} ]; do sleep 0.05; done; exit 3"
    model.script(call("todo_write", todos=TODOS), bash(command), Hang(), CutOff(stalls=True), session=watched)
    model.script(CutOff(stalls=True), session=other)
    web.prompt(other, "Talk")
    web.prompt(watched, "Work")

    def streamed():
        return [path.stem for path in (home.cache / "progress").glob("*.json")]

    await asyncio.to_thread(eventually, lambda: len(model.of(watched)) == 2 and model.of(other))
    assert streamed() == []
    async with open_panel(home, (80, 24)) as panel:
        await panel.select(watched)
        await panel.shows("bash printf", "│ 42-red", "to do 1/2", "Mend [it]")
        await panel.until(lambda: streamed() == [watched])
        go_on.touch()
        await panel.shows("the provider is silent", "✕ bash printf")
        await panel.select(other)
        await panel.shows("I was about to")
        await panel.press("5")
        await panel.until(lambda: streamed() == [])
    assert "42-red" in model.of(watched)[2].results[-1]  # Watching took no output from the model.


async def test_news_is_unread_until_opened_and_a_budget_shows_as_a_gauge(web, cli):
    model, home = web.sandbox.model, web.sandbox.home
    write_settings(home, BY_THE_TOKEN)
    asking, done = web.create(), web.create()
    model.script(Say("I found **two** ways.\n\nWhich one?\n\n1. Quick\n2. Right"), session=asking)
    async with open_panel(home, (80, 24)) as panel:
        await panel.select(done)
        web.command(done, "/budget 4")
        for session in (asking, done):
            await asyncio.to_thread(web.run, session, "Work")

        def unread():
            return [panel.app.snapshot.by_id[session].unread for session in (asking, done)]

        await panel.until(lambda: unread() == ["question", "news"])
        await panel.until(lambda: "██░░ 50%" in panel.text.splitlines()[0])
        assert current_status(panel.app.control).unread >= 2

        while panel.app.selected != asking:  # Other tests' sessions may need the user too.
            await panel.press("full_stop")
        await panel.shows("asks", "I found two ways.", "Which one?")
        await panel.press("enter")
        await panel.until(lambda: unread() == [None, "news"])
        model.script(Hang(), session=done)
        web.prompt(done, "More")
        await panel.until(lambda: unread() == [None, None])
    assert {"session": done, "spent": 2, "limit": 4} in cli("status", "--json").json["budgets"]


async def test_a_first_message_that_a_budget_holds_back_names_its_session(web, cli):
    home = web.sandbox.home
    write_settings(home, BY_THE_TOKEN)
    await asyncio.to_thread(web.run, web.create(), "Spend")
    write_settings(home, BY_THE_TOKEN + "budgets: {day: 1, action: pause}")
    await asyncio.to_thread(eventually, lambda: "████" in cli("status").out)
    held = web.create()
    web.prompt(held, "Rename the module")
    async with open_panel(home) as panel:
        await panel.select(held)
        await panel.shows("paused, daily budget", "you: Rename the module")
        assert panel.app.name_of(held) == "Rename the module"
    assert not web.sandbox.model.of(held)
