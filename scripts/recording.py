"""Makes docs/images/demo.svg by pressing keys in the demo: `python -m scripts.recording`."""

import asyncio
from collections.abc import Callable

from rich.segment import Segment
from rich.style import Style
from textual.pilot import Pilot

from dshsuite.client import HomeControl
from dshsuite.contracts.session import Session
from dshsuite.demo.run import running_demo
from dshsuite.home import Home
from dshsuite_tui.app import SuiteApp
from scripts.film import Film, lines_of, text_of
from scripts.screenshots import IMAGES, background_of, until

SIZE = (110, 26)
TASK = "Add a --dry-run option"
CHAPTERS = {
    "start": "Type a task, and DSH works on it",
    "watch": "See what every session is doing",
    "verify": "A skipped test is no pass: send it back",
    "undo": "Read what a turn changed, and take it back",
    "cost": "See where the money went",
}


class Recorder:
    """Each frame is held for a given time, so the film is the same on a slow computer."""

    def __init__(self, app: SuiteApp, pilot: Pilot[None]) -> None:
        self.chapter = "start"
        self.film = Film(SIZE[0], background_of(app))
        self._app = app
        self._pilot = pilot

    def hold(self, seconds: float, key: str = "") -> None:
        self.film.add([self._caption(key), [], *lines_of(self._app)], seconds)

    async def press(self, key: str, shows: str, seconds: float) -> None:
        """Press a key, and hold the screen once it shows a text."""
        await self._pilot.press(key)
        await self.shown(shows)
        self.hold(seconds, key)

    async def type(self, text: str) -> None:
        for start in range(0, len(text), 3):
            await self._pilot.press(*text[start : start + 3])
            self.hold(0.12)

    async def shown(self, text: str) -> None:
        await until(self._pilot, lambda: text in text_of(self._app))
        await self._pilot.pause(0.3)

    async def select(self, title: str, is_ready: Callable[[Session], object] = bool) -> None:
        """Move the cursor to a session, once that is ready."""

        def is_wanted(session: Session | None) -> bool:
            return bool(session and session.title == title and is_ready(session))

        await until(self._pilot, lambda: any(map(is_wanted, self._app.snapshot.sessions)))
        while not is_wanted(self._app.selected_session):
            before = self._app.selected
            await self._pilot.press("down")
            if self._app.selected == before:
                await self._pilot.press("home")
        await self._pilot.pause(0.5)

    async def watch(self, frames: int) -> None:
        for _frame in range(frames):
            await self._pilot.pause(0.5)
            self.hold(0.5)

    def _caption(self, key: str) -> list[Segment]:
        theme = self._app.current_theme
        current = Style(color=theme.background, bgcolor=theme.accent, bold=True)
        plain = Style(color=theme.foreground)
        line = [
            Segment(f" {name} ", current if name == self.chapter else plain + Style(dim=True))
            for name in CHAPTERS
        ]
        line.append(Segment(f"   {CHAPTERS[self.chapter]}", plain + Style(bold=True)))
        pressed = [Segment("key ", plain + Style(dim=True)), Segment(f" {key} ", current)] if key else []
        return Segment.adjust_line_length(line, SIZE[0] - Segment.get_line_length(pressed)) + pressed


async def play(demo: Recorder) -> None:
    await demo.select("Fix the discount", lambda session: session.state == "waiting")
    await demo.select("Fix flaky upload test")
    demo.hold(2)
    await demo.press("n", "What is to be done?", 0.8)
    await demo.type(TASK)
    demo.hold(1)
    await demo.press("enter", f"working     {TASK}", 1.5)

    demo.chapter = "watch"
    await demo.select("Fix flaky upload test")
    await demo.shown("PASSED")
    await demo.watch(7)
    await demo.press("enter", "to reply", 2.5)
    await demo.press("escape", "Now", 0.3)

    demo.chapter = "verify"
    await demo.select("Fix the discount")
    demo.hold(3)
    await demo.press("A", "skipped=1", 2.5)
    await demo.press("R", "What should the model do", 0.8)
    await demo.type("Fix the code")
    await demo.press("enter", "check passed", 2)
    await demo.press("escape", "Now", 1.5)

    demo.chapter = "undo"
    await demo.select("Retry failed uploads")
    demo.hold(1.2)
    await demo.press("D", "all turns", 0.6)
    await demo.press("end", "with_retries", 2.2)
    await demo.press("[", "turn 2", 1.2)
    await demo.press("U", "Take back turn 2", 2)
    await demo.press("tab", "Restore", 0.5)
    await demo.press("enter", "z undo", 1.5)
    await demo.press("escape", "Now", 0.3)

    demo.chapter = "cost"
    await demo.select("Fix flaky upload test")
    await demo.press("w", "cache reads", 2)
    await demo.press("]", "tool results", 4)


async def record(home: Home) -> str:
    app = SuiteApp(HomeControl(home), demo=True)
    async with app.run_test(size=SIZE) as pilot:
        recorder = Recorder(app, pilot)
        await play(recorder)
        return recorder.film.svg("dshsuite-tui --demo: the real DSH with a scripted model")


if __name__ == "__main__":
    with running_demo() as home:
        (IMAGES / "demo.svg").write_text(asyncio.run(record(home)), encoding="utf-8")
