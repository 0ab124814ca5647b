"""From Enter in the dialog of `n` to the model's first request, beside DSH's own web client."""

import asyncio
import os
import time
from collections.abc import Iterator
from statistics import median

from bench._figures import Figure, scratch_sandbox
from dshsuite.client import HomeControl
from dshsuite.client.background import stop_background
from dshsuite.demo.sandbox import Sandbox
from dshsuite.demo.web import WebDsh
from dshsuite_tui.app import SuiteApp
from dshsuite_tui.widgets.text_box import TextBox

STARTS = 9
REST_SECONDS = 0.5


def run() -> Iterator[Figure]:
    with scratch_sandbox() as sandbox:
        sandbox.install()
        os.environ.update(sandbox.env)
        os.chdir(sandbox.workspace())
        try:
            cold, *background = asyncio.run(panel_delays(sandbox))
        finally:
            stop_background(HomeControl(sandbox.home))
        began = time.time()
        with WebDsh(sandbox) as dsh:
            stock_cold = client_delay(dsh, began)
            stock = median(client_delay(dsh) for _start in range(STARTS))
            web = asyncio.run(panel_delays(sandbox))
        os.chdir(sandbox.folder.parent)
    for host, delays in (("the user's web DSH", web), ("the background DSH", background)):
        baseline = f"{median(delays) / stock:.2f}× DSH's own client, {stock:.0f} ms"
        yield Figure(f"n to the first request, in {host}", median(delays), "ms", baseline, at_most=300)
    baseline = f"{cold / stock_cold:.2f}× starting DSH and using its client, {stock_cold:.0f} ms"
    yield Figure("n to the first request, with no DSH running", cold, "ms", baseline)


def client_delay(dsh: WebDsh, began: float | None = None) -> float:
    began = began or time.time()
    session = dsh.create()
    dsh.run(session, "Work.")
    time.sleep(REST_SECONDS)
    return (dsh.sandbox.model.of(session)[0].at - began) * 1000


async def panel_delays(sandbox: Sandbox) -> list[float]:
    app, requests, delays = SuiteApp(HomeControl(sandbox.home)), sandbox.model.requests, []
    async with app.run_test(size=(120, 40)) as pilot:
        for _start in range(STARTS):
            await pilot.press("n")
            app.screen.query_one(TextBox).text = "Work."
            await asyncio.sleep(REST_SECONDS)
            requests.clear()
            began = time.time()
            app.simulate_key("enter")
            while not requests:  # noqa: ASYNC110 - the request arrives on another thread
                await asyncio.sleep(0.02)
            delays.append((requests[0].at - began) * 1000)
            await asyncio.sleep(REST_SECONDS)
    return delays
