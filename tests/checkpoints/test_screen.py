"""The Changes pane and view, on a session of the real DSH."""

import pytest

from dshsuite.demo.script import bash
from tests.checkpoints.support import contents
from tests.support import eventually, open_panel, write_settings

LINES = "".join(f"line {number}\n" for number in range(1, 41))


@pytest.fixture
def folder(web, request):
    return web.sandbox.workspace(
        f"screen-{request.node.name[5:40]}", {"long.txt": LINES, "[b]old.txt": "x\n"}
    )


def play(web, folder, *commands):
    write_settings(web.sandbox.home, "guard: {action: off}")  # The commands remove the only copy of a file.
    session = web.create(folder)
    for command in commands:
        web.sandbox.model.script(bash(command))
        web.run(session, "Work.")
    return session


async def test_changes_are_shown_remarked_on_restored_and_brought_back(web, folder):
    start = contents(folder)
    edit = r"sed -i.bak -e 's/^line 2$/second/' -e 's/^line 30$/[@click=app.quit]\x1b[2J/' long.txt; rm *.bak"
    session = play(web, folder, edit, r"rm ?b?old.txt; printf 'a\0b' > logo.png; mkdir node_modules")
    changed = contents(folder)
    async with open_panel(web.sandbox.home) as panel:
        await panel.select(session)
        await panel.shows("Changes · 4 files +2 −3", "M long.txt", "D [b]old.txt", "binary", "not saved")

        await panel.press("D")
        await panel.shows("all turns · 4 files", "-x")
        await panel.press("[", "[")
        await panel.shows("turn 1 · 1 file +2 −2", "-line 2", "+second", "+[@click=app.quit]\ufffd[2J")

        await panel.press("n", "m", *"Why?", "enter")
        await panel.tells("Sent.")
        said = eventually(lambda: [r.user_text for r in web.sandbox.model.requests if "Why?" in r.user_text])[
            0
        ]
        assert "About this change to long.txt" in said
        assert "-line 30" in said
        assert "second" not in said

        (folder / "long.txt").write_text("mine\n")
        await panel.press("u")
        await panel.shows("Take back turn 1", "revert long.txt: it has changed since")
        await panel.press("enter")  # Cancel has the focus.
        await panel.until(lambda: "Take back turn 1" not in panel.text)
        assert (folder / "long.txt").read_text() == "mine\n"

        await panel.press("[")
        await panel.shows("all turns")
        await panel.press("U")
        await panel.shows("leave node_modules/", "delete logo.png", "bring back [b]old.txt")
        await panel.press("right", "enter")
        await panel.tells("Restored 3 files.")
        assert contents(folder) == start | {"node_modules": changed["node_modules"]}

        await panel.shows("all turns · 1 file")
        await panel.press("z")
        await panel.shows("Undo the last restore")
        await panel.press("right", "enter")
        await panel.shows("all turns · 4 files")
        assert (folder / "long.txt").read_text() == "mine\n"


async def test_a_large_diff_fits_a_small_read_only_panel(web, folder):
    session = play(web, folder, "seq 100000 > long.txt; rm ?b?old.txt")
    async with open_panel(web.sandbox.home, size=(80, 24), readonly=True) as panel:
        await panel.select(session)
        await panel.shows("Changes · 2 files")
        await panel.press("D")
        await panel.shows("all turns")
        await panel.press("j")
        await panel.shows("-line 1")
        await panel.press("enter", "G")
        await panel.shows("100000  +100000")
        await panel.press("U")
        await panel.tells("read-only")
