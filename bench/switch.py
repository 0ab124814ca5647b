"""How soon a key reaches the engine, and a decision reaches the screen."""

import asyncio
import random
import time
from collections.abc import Callable, Iterator

from textual.events import Key

from bench._figures import Figure, percentile, scratch_sandbox
from dshsuite.client import HomeControl
from dshsuite.demo.web import WebDsh
from dshsuite.features.routing.api import is_pending
from dshsuite_tui.app import SuiteApp
from dshsuite_tui.views.sessions.timeline import Timeline
from dshsuite_tui.views.tiers.pane import RoutePane
from dshsuite_tui.widgets.text import Text

SAMPLES = 60


async def until(condition: Callable[[], object]) -> float:
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110 - the panel has no event for what is on screen
            await asyncio.sleep(0.002)
    return time.time()


async def measure(dsh: WebDsh) -> tuple[list[float], list[float]]:
    session, model, pauses = dsh.create(), dsh.sandbox.model, random.Random(0)
    dsh.run(session, "Hello.")
    app = SuiteApp(HomeControl(dsh.sandbox.home))
    acknowledged, drawn = [], []

    def text_of(pane: type[RoutePane | Timeline]) -> str:
        return str(app.screen.query_one(pane).query_one(Text).content)

    async with app.run_test(size=(120, 40)):
        await until(lambda: app.selected == session)
        for tier in ("strong", "cheap") * (SAMPLES // 2):
            await asyncio.sleep(pauses.uniform(0.6, 0.7))
            pressed = time.time()
            app.post_message(Key(tier[0], tier[0]))
            shown = await until(lambda tier=tier: f"{tier}: pinned" in text_of(RoutePane))
            assert app.selected_session
            assert not is_pending(app.control, app.selected_session)
            acknowledged.append(shown - pressed)

            await asyncio.sleep(pauses.uniform(0.6, 0.7))
            model.reset()
            prompting = asyncio.create_task(asyncio.to_thread(dsh.prompt, session, "Go on."))
            shown = await until(lambda tier=tier: f"{tier} →" in text_of(Timeline).partition("\n")[0])
            await prompting
            decided = app.control.db.value("SELECT max(at) FROM journal WHERE kind = 'route'")
            drawn.append(shown - decided)
    return acknowledged, drawn


def run() -> Iterator[Figure]:
    with scratch_sandbox() as sandbox:
        sandbox.install()
        with WebDsh(sandbox) as dsh:
            acknowledged, drawn = asyncio.run(measure(dsh))
    yield Figure(
        "key to saved and shown as acknowledged, p95",
        percentile(acknowledged, 0.95) * 1000,
        "ms",
        at_most=100,
    )
    yield Figure("routing decision to the screen, p95", percentile(drawn, 0.95) * 1000, "ms", at_most=150)
