"""Makes the pictures in docs/images from the demo: `python -m scripts.screenshots`."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path

from textual.pilot import Pilot

from dshsuite.client import HomeControl
from dshsuite.demo.run import running_demo
from dshsuite.home import Home
from dshsuite_tui.app import SuiteApp
from scripts.film import Film, lines_of, text_of

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SIZE = (120, 36)
LAST_STORY = "Plan the search rewrite"
SHOTS = {
    "sessions": ["slash", *"billing", "enter", "escape"],
    "tiers": ["2"],
    "graded": ["3", "up", "down", "down"],
    "savings": ["4"],
    "usage": ["5", "left_square_bracket"],
    "settings": ["7"],
}
"""Each picture, and the keys that lead to it from the one before."""


def background_of(app: SuiteApp) -> str:
    return app.screen.styles.background.hex.lower()


async def until(pilot: Pilot[None], condition: Callable[[], bool], seconds: float = 45) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"The demo did not get there. It shows:\n{text_of(pilot.app)}")
        await pilot.pause(0.1)


async def photograph(home: Home) -> None:
    app = SuiteApp(HomeControl(home), demo=True)

    def have_all_joined() -> bool:
        return any(session.title == LAST_STORY for session in app.snapshot.sessions)

    async with app.run_test(size=SIZE) as pilot:
        await until(pilot, have_all_joined, seconds=240)
        for name, keys in SHOTS.items():
            await pilot.press(*keys)
            await pilot.pause(3)
            film = Film(SIZE[0], background_of(app))
            film.add(lines_of(app))
            svg = film.svg("dshsuite-tui --demo")
            if home.root.parent.name in svg:
                raise SystemExit(f"The picture {name} shows the demo's folder.")
            (IMAGES / f"{name}.svg").write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with running_demo() as demo:
        asyncio.run(photograph(demo))
