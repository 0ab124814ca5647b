"""The keys that start, fork, rename and dismiss."""

import sys
from contextlib import nullcontext

from textual.events import Paste

from tests.support import PRO, open_panel


async def test_a_task_is_written_started_renamed_forked_and_dismissed(web, monkeypatch, tmp_path):
    model, editor = web.sandbox.model, tmp_path / "editor.py"
    editor.write_text("import sys\nwith open(sys.argv[1], 'a') as file:\n    file.write(' [b]edited')")
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{editor}"')
    monkeypatch.chdir(tmp_path)
    async with open_panel(web.sandbox.home, size=(80, 24)) as panel:
        app = panel.app
        monkeypatch.setattr(app, "suspend", nullcontext)
        await panel.press("n", "enter")
        await panel.shows("The task is empty.")
        app.post_message(Paste("one\rtwo"))
        await panel.shows("two")
        await panel.press("ctrl+g", "escape", "n")
        await panel.shows("two [b]edited")
        app.screen.query_one("Select").value = "strong"
        await panel.press("enter")
        request = await panel.until(lambda: next(iter(model.requests), None))
        assert ("one\ntwo [b]edited" in request.user_text, request.model) == (True, PRO)
        await panel.until(lambda: app.selected == request.session and app.selected_session.turn_ending)
        assert app.selected_session.cwd == str(tmp_path)

        await panel.press("e", "Q", "enter")
        await panel.until(lambda: app.selected_session.title == "Q")
        await panel.press("f")
        await panel.shows("after which turn?", "one two")
        await panel.press("enter")
        await panel.until(lambda: app.selected_session.title == "Q (fork)")

        fork, rows = app.selected, lambda: [row.id for row in app.screen.table.rows]
        await panel.press("X")
        await panel.until(lambda: fork not in rows())
        web.run(fork, "Come back.")
        await panel.until(lambda: fork in rows())
