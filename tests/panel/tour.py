"""Walks through every screen and prints it as text: `python -m tests.panel.tour busy 120x40 en STORED`.

It runs in a process of its own, as labels are translated on import. Set TZ, and start it in an empty folder.
"""

import asyncio
import sys
import time
from itertools import groupby
from pathlib import Path

import time_machine
from textual._context import visible_screen_stack
from textual.scrollbar import ScrollBarRender

from dshsuite.home import Home
from dshsuite.i18n import use_language

VIEWS = [
    ("sessions", "1"),
    ("help", "?"),
    ("reasoning", "escape b"),
    ("setup", "escape W"),
    ("tiers", "escape 2"),
    ("route picker", "e"),
    ("graded", "escape 3"),
    ("savings", "4"),
    ("usage", "5"),
    ("plugins", "6"),
    ("settings", "7"),
    ("setting editor", "enter"),
]
STOPS = {
    "empty": [
        *VIEWS,
        ("palette", "escape 1 :"),
        ("install", "escape I"),
        ("queue", "escape Q"),
        ("compare", "escape V"),
    ],
    "busy": [
        *VIEWS,
        ("conversation", "escape 1 enter"),
        ("answer", "escape A"),
        ("message", "escape m"),
        ("guard", "escape 2 t g i t space p u s h space - f"),
        ("savings entries", "escape 4 enter"),
        ("before and after", "enter"),
        ("code review", "escape 6 A"),
    ],
    "handed_over": [
        ("sessions", "1"),
        ("check", "C"),
        ("changes", "escape D"),
        ("restore", "U"),
        ("merge", "escape escape M"),
        ("why", "escape w"),
        ("search", "escape ctrl+f p r i c e"),
        ("queue", "escape Q"),
        ("new task", "n tab / p r o j tab"),
        ("compare", "escape escape V"),
    ],
}
"""Each screen, and the keys that lead there from the one before."""
PATIENCE = 20
AT_REST = 1


def text_of(app):
    """The screen, or of a dialog only its box."""
    visible_screen_stack.set(app.screen_stack[-2:-1] if app.screen.is_modal else [])
    box = next(iter(app.screen.query(".dialog")), app.screen).region
    strips = app.screen._compositor.render_strips()[box.y : box.bottom]
    return "\n".join(strip.crop(box.x, box.right).text for strip in strips)


def picture(name, text):
    """Lines that repeat are counted, to keep the files small."""
    runs = ((line, len(list(same))) for line, same in groupby(map(str.rstrip, text.split("\n"))))
    return f"=== {name}\n" + "".join(
        f"{line} x{times}\n" if times > 1 else f"{line}\n" for line, times in runs
    )


async def settled(panel, name, stored):
    """The screen once it is as stored, or else once it has long stopped changing."""
    seen, since = None, time.monotonic()
    while f"{(now := picture(name, text_of(panel.app)))}===" not in f"{stored}===":
        if now != seen:
            seen, since = now, time.monotonic()
        elif time.monotonic() - since > (PATIENCE if stored else AT_REST):
            return now, False
        await asyncio.sleep(0.03)
    return now, True


async def walk(kind, size, stored):
    from tests.panel import homes
    from tests.panel.support import type_keys
    from tests.support import open_panel

    home = Home(Path("dsh"))
    ScrollBarRender.VERTICAL_BARS = [" "] * len(ScrollBarRender.VERTICAL_BARS)
    with time_machine.travel(homes.NOW, tick=False):
        getattr(homes, kind)(home)
        async with open_panel(home, size) as panel:
            panel.app.notify = lambda *_message, **_options: None  # Toasts come and go by the real clock.
            panel.app.clear_notifications()
            for name, keys in STOPS[kind]:
                await type_keys(panel, keys.split())
                shown, is_as_stored = await settled(panel, name, stored)
                print(shown, end="")
                if stored and not is_as_stored:
                    return


if __name__ == "__main__":
    kind, size, language, stored = sys.argv[1:]
    use_language(language)
    expected = Path(stored).read_text("utf-8") if stored else ""
    asyncio.run(walk(kind, tuple(map(int, size.split("x"))), expected))
