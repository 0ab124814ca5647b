"""The conversation view and `dshsuite show`."""

import asyncio

import pytest
from rich.cells import cell_len

from dshsuite.demo.script import Say, bash, call
from dshsuite.logs.transcript import Transcript
from dshsuite_tui.widgets.markdown import markdown_lines
from tests.panel.support import type_keys
from tests.support import eventually, open_panel, write_settings
from tests.usage.support import MILLION, LogWriter, used


async def test_a_session_is_read_searched_and_answered(web, cli):
    session, model = web.create(), web.sandbox.model
    write_settings(web.sandbox.home, "savings: {level: off}")
    model.script(
        call("write", file_path="roof.txt", content="slate\ntin\n"),
        call("edit", file_path="roof.txt", old_string="tin", new_string="copper"),
        bash("seq 3000; echo needle-$((6*7)); seq 50; exit 3"),
        call("subagent", description="small errand", prompt="Count the tiles."),
        Say("**Mended.** See [/src/x] and \x1b[31mlist[int]"),
        session=session,
    )
    await asyncio.to_thread(web.run, session, "Begin.")
    async with open_panel(web.sandbox.home) as panel:
        await panel.select(session)
        await panel.press("enter")
        await panel.shows(
            "── Turn 1", "┃ Begin.", "✓ edit roof.txt  +1 −1", "-tin", "+copper", "exit code: 3"
        )
        await panel.shows("● Mended. See [/src/x] and �[31mlist[int]")
        assert "needle-42" not in panel.text

        await type_keys(panel, ["m", *"so", "ctrl+j", *"on", "enter", "escape"])
        await panel.shows("── Turn 2", "┃ so", "┃ on")
        await panel.until(lambda: any("so\\non" in str(request.body) for request in model.requests))

        await type_keys(panel, [*"/NEEDLE-42", "enter"])
        await panel.shows("1 match for NEEDLE-42", "▶   │ needle-42")
        await asyncio.to_thread(web.run, session, "One more thing.")
        await panel.shows("new; G follows", "▶   │ needle-42")

        await type_keys(panel, ["escape", *"/small errand", "enter"])
        await panel.shows("▶ ✓ subagent small errand")
        await panel.press("enter")
        await panel.shows("› small errand", "Count the tiles.")

    shown = cli("show", session, "--turn", 1).out
    assert "### You\n\nBegin." in shown
    assert "```diff\n slate\n-tin\n+copper\n```" in shown
    assert "needle-42" not in shown
    assert "needle-42" in cli("show", session, "--full").out
    assert cli("show", session, "--turn", 9).status == 1

    def turns_add_up():
        turns = [entry for entry in cli("show", session, "--json").json if entry["kind"] == "turn"]
        (row,) = (row for row in cli("sessions", "--json").json if row["id"] == session)
        return 0 < row["cost"] == pytest.approx(sum(turn["cost"] for turn in turns))

    eventually(turns_add_up)


async def test_moving_through_a_long_conversation_keeps_a_draft(sandbox, monkeypatch):
    monkeypatch.setattr("dshsuite.logs.transcript.LONG_LOG_BYTES", 5_000)
    monkeypatch.setattr("dshsuite.logs.transcript.ENDING_BYTES", 4_000)
    log = LogWriter(sandbox.home)
    for number in range(1, 60):
        log.run(used(MILLION), text=f"Question {number}")
    assert Transcript(str(log.folder)).ending()[-2].text == "Question 59"
    async with open_panel(sandbox.home, (80, 24), readonly=True) as panel:
        await panel.press("enter")
        await panel.shows("Question 59", "turn 59 of 59")
        await type_keys(panel, "g]]")
        await panel.shows("▶ ── Turn 3 ")
        await type_keys(panel, ["G", "pageup", "pageup", "["])
        await panel.until(lambda: "▶ ── Turn 5" in panel.text and "Question 59" not in panel.text)
        await type_keys(panel, ["tab", *"a draft", "enter"])
        await panel.tells("read-only")
        await type_keys(panel, ["escape", "escape"])
        await panel.until(lambda: panel.app.unsent)
        await panel.press("enter")
        await panel.shows("a draft")


def test_lines_that_make_no_sense_hide_no_others(sandbox):
    writer = LogWriter(sandbox.home).begin("First").event("subagent/catalog", label="no id")
    writer.event("tool/call", name="bash").lines.append(b"{not json\n")
    transcript = Transcript(str(writer.begin("Second").flush().folder))
    transcript.catch_up()
    assert [entry.text for entry in transcript.entries if entry.text] == ["First", "Second"]


@pytest.mark.parametrize("text", ["List<T> in C:\\.venv", "__init__.py and 2*x*y", "f[0](x)", "[1]: source"])
def test_markdown_loses_no_character_of_code(text):
    assert [line.plain for line in markdown_lines(text, 40)] == [text]


def test_markdown_that_is_nested_too_deeply_is_plain():
    text = f"{'*' * 1_500}a{'*' * 1_500}"
    assert "".join(line.plain for line in markdown_lines(text, 80)) == text


def test_markdown_fits_its_width():
    text = f"# {'标题' * 20}\n\n- {'word ' * 20}\n\n|a|b|\n|-|-|\n|{'x' * 50}|y|\n\n```py\n{'z' * 70}\n```"
    lines = [line.plain for line in markdown_lines(text, 30)]
    assert max(map(cell_len, lines)) <= 30
    assert ("".join(lines).count("x"), "".join(lines).count("z")) == (50, 70)
