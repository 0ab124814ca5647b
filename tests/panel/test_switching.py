"""A key in the panel governs the next request of the real DSH."""

import asyncio

from tests.support import FLASH, PRO, open_panel


async def test_a_key_switches_the_selected_session_alone_and_z_undoes_it(web):
    model, chosen, other = web.sandbox.model, web.create(), web.create()
    async with open_panel(web.sandbox.home) as panel:
        await panel.select(chosen)
        await panel.press("s")
        for session in (chosen, other):
            await asyncio.to_thread(web.run, session, "Hello")
        await panel.shows("strong: pinned for this session", f"strong → {PRO}")
        await panel.press("z")
        await asyncio.to_thread(web.run, chosen, "Again")
        await panel.shows("auto (default)", f"cheap → {FLASH}")

    assert [(request.model, request.effort) for request in model.of(chosen)] == [
        (PRO, "max"),
        (FLASH, "high"),
    ]
    assert [request.model for request in model.of(other)] == [FLASH]
