"""Makes the pictures in docs/images from the demo: `python scripts/screenshots.py`."""

import asyncio
import re
from collections.abc import Callable
from pathlib import Path

from textual.pilot import Pilot

from dshsuite.client import HomeControl
from dshsuite.demo.run import running_demo
from dshsuite.home import Home
from dshsuite_tui.app import SuiteApp

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SIZE = (120, 36)
PATIENCE_SECONDS = 240
SHOTS = {
    "sessions": ["slash", *"billing", "enter", "escape"],
    "tiers": ["2"],
    "graded": ["3", "up", "down", "down"],
    "savings": ["4"],
    "usage": ["5", "left_square_bracket"],
    "settings": ["7"],
}
"""Each picture, and the keys that lead to it from the one before."""


def self_contained(svg: str) -> str:
    """Return the SVG without the web font and the link that Rich adds."""
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", "Menlo, Consolas, 'DejaVu Sans Mono', monospace")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)  # Some viewers drop leading spaces.
    return re.sub(r"\n\s*", "\n", re.sub(r"terminal-\d+-", "t-", svg))


async def until(pilot: Pilot[None], condition: Callable[[], bool]) -> None:
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not condition():
            await pilot.pause(1)


async def photograph(home: Home) -> None:
    app = SuiteApp(HomeControl(home), demo=True)

    def is_under_way() -> bool:
        return any("verdict" in str(session.remark) for session in app.snapshot.sessions)

    async with app.run_test(size=SIZE) as pilot:
        await until(pilot, is_under_way)
        for name, keys in SHOTS.items():
            await pilot.press(*keys)
            await pilot.pause(3)
            svg = self_contained(app.export_screenshot(title="dshsuite-tui --demo", simplify=True))
            if home.root.parent.name in svg:
                raise SystemExit(f"The picture {name} shows the demo's folder.")
            (IMAGES / f"{name}.svg").write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with running_demo() as demo:
        asyncio.run(photograph(demo))
