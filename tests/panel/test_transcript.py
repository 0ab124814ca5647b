"""The transcript of a session that the real DSH is writing."""

import asyncio

from dshsuite.demo.script import Say, bash, call
from dshsuite.logs.transcript import Transcript
from tests.support import PRO, open_panel, write_settings
from tests.usage.support import LogWriter


async def test_it_follows_searches_and_opens_children(web):
    session, model = web.create(), web.sandbox.model
    write_settings(web.sandbox.home, "savings: {level: off}")
    model.script(
        call("todo_write", todos=[{"content": "Mend the roof", "status": "in_progress"}]),
        bash("seq 3000; echo needle-$((6*7)); seq 50; exit 3"),
        call("subagent", description="small errand", prompt="Count the tiles."),
        Say("See [/src/x] and \x1b[31mlist[int]"),
        session=session,
    )
    await asyncio.to_thread(web.run, session, "Begin.")
    async with open_panel(web.sandbox.home) as panel:
        await panel.select(session)
        await panel.press("enter")
        await panel.shows(
            "Begin.", "▶ Mend the roof", "failure", "small errand", "See [/src/x] and �[31mlist[int]"
        )

        await panel.press("slash", *"NEEDLE-42", "enter")
        await panel.shows("1 match", "needle-42")
        found = panel.app.screen.table.current

        web.command(session, "/tier strong")
        await asyncio.to_thread(web.run, session, "One more thing.")
        await panel.shows("new; G follows", f"deepseek-official/{PRO} max")
        assert panel.app.screen.table.current == found

        table = panel.app.screen.table
        table.point_at(next(entry.number for entry in table.rows if entry.kind == "child"))
        await panel.press("enter")
        await panel.shows("Sessions › small errand", "Count the tiles.")
        await panel.press("escape", "escape")
        await panel.shows("Timeline")


def test_lines_that_make_no_sense_hide_no_others(sandbox):
    writer = LogWriter(sandbox.home).begin("First").event("subagent/catalog", label="no id")
    writer.event("todo/write", todos=[{"content": None, "status": "pending"}]).lines.append(b"{not json\n")
    transcript = Transcript(str(writer.begin("Second").flush().folder))
    list(transcript.catch_up())
    assert [transcript.text_of(entry) for entry in transcript.entries] == ["First", "Second"]


def test_an_emptied_to_do_list_is_empty(sandbox):
    writer = LogWriter(sandbox.home).event("todo/write", todos=[{"content": "Sweep", "status": "pending"}])
    transcript = Transcript(str(writer.event("todo/write", todos=[]).flush().folder))
    list(transcript.catch_up())
    assert (len(transcript.entries), transcript.todos) == (2, [])
