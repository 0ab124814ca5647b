"""What the real DSH serves to the chip. `tests/browser` draws it in Chromium."""

import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from dshsuite.demo.script import Fail
from tests.graded.plans import group, in_review, item
from tests.support import FLASH, PRO, eventually, write_settings


def chip(web, session, language="en"):
    with web.opener.open(f"{web.url}/api/dshsuite/chip?session={session}&language={language}") as response:
        return {part["name"]: part for part in json.load(response)}


def test_the_chip_shows_what_was_sent_and_its_command_changes_the_next_request(web):
    write_settings(
        web.sandbox.home, f"tiers: {{strong: {{model: {PRO}, fallback: [{{provider: backup, model: b1}}]}}}}"
    )
    session = web.create()
    web.run(session, "Hello.")
    eventually(lambda: chip(web, session)["cost"]["label"] not in ("$0.00", "unpriced"))
    parts = chip(web, session)
    assert (parts["model"]["label"], parts["tier"]["label"]) == (FLASH, "cheap")
    assert chip(web, session, "zh-CN")["tier"]["label"] != "cheap"

    web.command(session, parts["tier"]["command"])
    web.run(session, "Again.")
    assert web.sandbox.model.of(session)[-1].model == chip(web, session)["model"]["label"] == PRO

    web.sandbox.model.script(Fail(402), session=session)
    web.run(session, "Once more.")
    assert "fallback b1" in chip(web, session)["fallback"]["label"]
    for table in ("cooldowns", "route_failures"):  # They would hold for the sessions of later tests.
        web.control.db.execute(f"DELETE FROM {table}")
    with web.opener.open(web.url) as page:
        assert b"dshsuite-browser" in page.read()


def test_a_plan_in_review_shows_its_checks_and_can_be_approved(web):
    session = in_review(web, group("Greeting", item("Hello", check="true")))
    part = eventually(lambda: (found := chip(web, session).get("graded")) and found["buttons"] and found)
    assert "$ true" in json.dumps(part["lines"])
    assert part["lines"][2]["details"][-1]["text"] == "○ Hello  check"
    assert web.command(session, part["buttons"][0]["command"])["text"] == "Plan approved."


def test_strangers_and_other_origins_are_refused(web):
    foreign = {"origin": "http://127.0.0.1:9", "content-type": "application/json"}
    for opener, request, status in (
        (build_opener(ProxyHandler({})), Request(f"{web.url}/api/dshsuite/chip"), 401),
        (web.opener, Request(f"{web.url}/api/dshsuite/chip", headers=foreign), 403),
        (web.opener, Request(f"{web.url}/api/commands/execute", b"{}", foreign), 403),
    ):
        with pytest.raises(HTTPError) as refusal:
            opener.open(request)
        assert refusal.value.code == status
