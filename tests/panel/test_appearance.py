"""Themes, NO_COLOR, ASCII and the user's own keys."""

import ast
import unicodedata
from pathlib import Path

import pytest
from rich.segment import Segment
from textual.keys import format_key

import dshsuite
import dshsuite_tui
from dshsuite_tui.ascii import AsciiFilter
from dshsuite_tui.keymap import bindings_by_owner, meaning_of, read_keymap
from tests.panel.support import place_of, type_keys
from tests.support import open_panel
from tests.usage.support import LogWriter, used


def style_of(panel, text):
    return panel.app.screen.get_style_at(*place_of(panel, text))


async def test_a_theme_file_is_followed_and_a_broken_one_gives_one_notice(sandbox, control):
    sandbox.home.themes.mkdir(parents=True)
    file = sandbox.home.themes / "Mine.yaml"
    file.write_bytes(b'\xef\xbb\xbfPrimary: red\r\nbackground: "#000040"\r\n')
    async with open_panel(sandbox.home) as panel:
        assert style_of(panel, "Tiers").color.triplet.blue > 200
        await type_keys(panel, [*":theme: mine", "enter"])
        await panel.until(lambda: panel.app.screen.styles.background.r == 0)
        assert control.config.get("ui.theme") == "mine"

        file.write_text('primary: red\nbackground: "#400000"\n')
        await panel.until(lambda: panel.app.screen.styles.background.b == 0)

        file.write_text("primary: #ff0000\n")
        await panel.tells("put a colour in quotes")
        control.config.set("ui.ascii", True)
        await panel.until(lambda: all(each.isascii() or each in str(file) for each in panel.text))
        assert sum("Mine.yaml" in message for message in panel.notifications) == 1


async def test_without_colour_the_cursor_and_the_tabs_still_show(sandbox, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with open_panel(sandbox.home) as panel:
        await type_keys(panel, "7")
        await panel.shows("▶ tiers.mode")
        assert all(style_of(panel, text).reverse for text in ("▶ tiers.mode", "7 Settings", "All sessions"))
        assert not any(style_of(panel, text).reverse for text in ("tiers.strong", "1 Sessions"))
        styles = {part.style for strip in panel.app.screen._compositor.render_strips() for part in strip}
        assert all(colour.is_default for style in styles for colour in (style.color, style.bgcolor) if colour)


def test_every_glyph_of_ours_has_an_ascii_stand_in():
    ours = {
        glyph
        for package in (dshsuite, dshsuite_tui)
        for path in Path(package.__file__).parent.rglob("*.py")
        if not (source := path.read_text("utf-8")).isascii()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for glyph in node.value
        if package is dshsuite_tui or unicodedata.category(glyph) in ("So", "Sm")
    }
    ours.update(*(path.read_text("utf-8") for path in Path(__file__).parent.glob("snapshots/*-en.txt")))
    (drawn,) = AsciiFilter().apply([Segment("".join(ours))], None)
    assert [
        each
        for each in drawn.text
        if not each.isascii() and unicodedata.east_asian_width(each) not in ("W", "F")
    ] == []


def test_every_binding_says_what_it_does():
    bindings = [binding for owned in bindings_by_owner().values() for binding in owned]
    assert {"mode.strong", "graded.approve", "setup.step"} <= {binding.id for binding in bindings}
    assert [binding.id for binding in bindings if not meaning_of(binding)] == []


@pytest.mark.parametrize(
    ("wishes", "keymap", "complaint"),
    [
        ({"Mode.Strong": "Ctrl+S, F2"}, {"mode.strong": "ctrl+s,f2"}, None),
        ({"mode.strong": "c", "mode.cheap": "s"}, {"mode.strong": "c", "mode.cheap": "s"}, None),
        ({"mode.stong": "w", "quit": "F10"}, {"quit": "f10"}, "did you mean mode.strong?"),
        ({"mode.strong": "control-s"}, {}, "is not a key"),
        ({"mode.strong": ""}, {}, "is not a key"),
        ({"mode.strong": "j"}, {}, "j is the key of row.next"),
        ({"undo": "/"}, {}, "/ is the key of filter"),
    ],
)
def test_keys_that_cannot_work_are_left_out(wishes, keymap, complaint):
    found, complaints = read_keymap(wishes, check_ids=True)
    assert found == keymap
    assert [complaint in each for each in complaints] == ([True] if complaint else [])


async def test_a_remapped_key_acts_and_is_shown(sandbox, control):
    LogWriter(sandbox.home).run(used(10))
    control.config.set("ui.keys", {"mode.strong": "K", "nonsense": "f3"})
    async with open_panel(sandbox.home, (120, 70)) as panel:
        await panel.tells("ui.keys: nonsense is ignored")
        await panel.shows("K strong")
        await type_keys(panel, "s")
        assert not sandbox.home.session_config("s1").exists()
        await type_keys(panel, "K?")
        await panel.shows("mode.strong")
        assert "strong" in sandbox.home.session_config("s1").read_text()


async def test_hints_follow_a_remap(sandbox, control):
    async with open_panel(sandbox.home) as panel:
        await type_keys(panel, "6")
        await panel.shows("Press I to install.", "press i to load")
        control.config.set("ui.keys", {"install": "f7,f8", "plugins.inject": "{", "undo": "ctrl+u"})
        await panel.shows("Press f7 to install.", "press { to load")
        await type_keys(panel, "1?")
        await panel.shows("^u takes it back")


def test_every_hint_names_the_usual_key_of_its_action():
    bound = {
        (binding.id, format_key(key).replace("⏎", "enter"))
        for owned in bindings_by_owner().values()
        for binding in owned
        for key in binding.key.split(",")
    }
    hints = {
        (node.args[0].value, usual if len(usual := node.args[1].value) == 1 else usual.lower())
        for path in Path(dshsuite_tui.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "key_of"
        if isinstance(node.args[0], ast.Constant)
    }
    assert ("tiers.add", "+") in hints
    assert hints <= bound
