"""The chip and the bundle's notice, as a user meets them. `SCREENSHOT=FILE` saves the manual's picture."""

import os
import re
import subprocess

import pytest
from playwright.sync_api import expect

from dshsuite.client.bundle import write_bundle
from dshsuite.demo.script import Say
from dshsuite.demo.web import WebDsh
from tests.graded.plans import group, item, planning_lines
from tests.support import FLASH, PRO, eventually, write_settings

PREPARING_MS = 300_000
MARKUP = "<img src=x onerror=alert(1)>"

pytestmark = pytest.mark.timeout(600)
expect.set_options(timeout=30_000)


def plugin(sandbox, *arguments):
    command = [*sandbox.command, "plugin", "--profile", "web", *arguments]
    subprocess.run(command, env=sandbox.env, cwd=sandbox.folder, check=True)


def open_session(browser, web, **options):
    """A page on a new session that has had one turn."""
    web.rpc("workspace/create", request={"path": str(web.sandbox.workspace())})
    page = browser.new_page(viewport={"width": 1200, "height": 720}, **options)
    page.set_default_timeout(60_000)
    page.goto(re.search(r"http://\S+token=\S+", web.console.read_text())[0])
    page.get_by_role("button", name=re.compile("^(Continue|继续)$")).click()
    say(page, web, "Hello.")
    return page


def say(page, web, text):
    """Send a message from the composer, and return the request that it caused."""
    page.get_by_role("textbox").last.fill(text)
    page.keyboard.press("Enter")
    requests = web.sandbox.model.requests
    return eventually(
        lambda: next((each for each in requests if each.tools and text in each.user_text), None)
    )


def test_after_plugin_add_and_one_start_a_click_changes_the_next_request(sandbox, browser):
    plugin(sandbox, "add", write_bundle(sandbox.folder))
    write_settings(sandbox.home)
    with WebDsh(sandbox) as web:
        page = open_session(browser, web)
        tier = page.locator(".dshsuite [name=tier]")
        expect(tier).to_have_text("cheap", timeout=PREPARING_MS)
        expect(page.locator(".dshsuite [name=model]")).to_have_text(FLASH)
        tier.click()
        expect(tier).to_have_text("strong")
        assert say(page, web, "Think harder.").model == PRO
        expect(page.locator(".dshsuite [name=model]")).to_have_text(PRO)
        command = [sandbox.home.suite / "bin" / "dshsuite", "doctor"]
        assert b"as a DSH bundle" in subprocess.check_output(command, env=sandbox.env)

    with WebDsh(sandbox) as web:
        web.run(web.create(), "A second start.")
        assert "tier_advisor" in next(each for each in reversed(sandbox.model.requests) if each.tools).tools

    plugin(sandbox, "remove", "dshsuite")
    with WebDsh(sandbox) as web:
        web.run(web.create(), "Without it.")
        assert "tier_advisor" not in str(sandbox.model.requests[-1].body)


def test_with_no_python_the_page_says_so_in_its_language(sandbox, browser):
    plugin(sandbox, "add", write_bundle(sandbox.folder))
    sandbox.env["PATH"] = str(sandbox.workspace("nothing"))
    with WebDsh(sandbox) as web:
        expect(open_session(browser, web, locale="zh-CN").get_by_text("需要 Python 3.11")).to_be_visible()


def test_a_plan_is_read_sent_back_and_approved_with_both_installations(sandbox, browser):
    plugin(sandbox, "add", write_bundle(sandbox.folder))
    sandbox.install()
    plan = group("Greetings", item("Detect the language", check="pytest -q tests/test_locale.py"))
    with WebDsh(sandbox) as web:
        page = open_session(browser, web, color_scheme="dark")
        (session,) = {each["sessionId"] for each in web.rpc("session/list", _request={})["items"]}
        sandbox.model.script(*planning_lines(plan), session=session)
        web.command(session, "/graded Greet visitors in their own language")
        page.get_by_role("button", name="review 0/1").click()
        box = page.locator(".dshsuite-box")
        expect(box).to_contain_text("$ pytest -q tests/test_locale.py")
        if "SCREENSHOT" in os.environ:
            page.screenshot(path=os.environ["SCREENSHOT"])

        sandbox.model.script(*planning_lines(group(MARKUP, item("Hello")))[1:], session=session)
        box.get_by_role("textbox").fill("Say hello first")
        box.get_by_role("button", name="Reject").click()
        expect(box).to_contain_text(MARKUP)
        assert "Say hello first" in str(sandbox.model.of(session)[-1].body)
        sandbox.model.script(Say("Starting."), session=session)
        box.get_by_role("button", name="Approve").click()
        expect(page.locator(".dshsuite [name=graded]")).to_have_text("develop 0/1")
        assert not (sandbox.home.suite / "envs").exists()
