"""The band in the panel."""

import asyncio

from tests.support import open_panel


async def test_a_band_is_shown_with_its_reason_and_pinned(web):
    session, plain = web.create(), web.create()
    web.command(session, "/reasoning standard")
    web.command(session, "/tier strong")
    await asyncio.to_thread(web.run, session, "Fix the parser")
    async with open_panel(web.sandbox.home) as panel:
        await panel.select(plain)
        await panel.until(lambda: any(not pane.display for pane in panel.app.screen.query("ReasoningPane")))
        await panel.select(session)
        await panel.shows("Reasoning", "spec: build 0")
        await panel.press("b")
        await panel.shows("Pin a band", "fix 1 (fix)")
        await panel.press("j", "j", "j", "enter")
        await panel.shows("react: pinned for this session")
        await asyncio.to_thread(web.run, session, "Go on")
        await panel.press("z")
        await panel.shows("spec: build 0")
        await panel.press("escape")
        await panel.until(lambda: "Playground" not in panel.text)
    assert "practical builder" in web.sandbox.model.of(session)[-1].system


async def test_a_preset_is_chosen_before_the_first_request_and_its_tools_unlocked(web):
    session = web.create()
    async with open_panel(web.sandbox.home) as panel:
        await panel.select(session)
        await panel.press("b", "P", "P", "P", "P")
        await panel.shows("preset  phased")
        await asyncio.to_thread(web.run, session, "Build it")
        await panel.press("U")
        await panel.shows("verify")
    await asyncio.to_thread(web.run, session, "Go on")
    assert ["bash" in request.tools for request in web.sandbox.model.of(session)] == [False, True]


async def test_the_playground_works_with_no_session_on_a_small_screen(sandbox):
    async with open_panel(sandbox.home, size=(80, 24)) as panel:
        await panel.press("b")
        await panel.shows("No session is selected", "Type a task")
        await panel.press("tab", *"fix [/q]")
        await panel.shows("spec: build 0, fix 1 (fix)", "read, edit, glob, grep", "persona")
        await panel.press(*" and create")
        await panel.shows("weak: build 1 (create)", "capable assistant")
