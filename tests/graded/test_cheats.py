"""Weakened checks, spent rounds and taking back, in graded runs in the real DSH."""

import asyncio
import sys

import pytest

from dshsuite.demo.script import Say, bash, call
from tests.graded.plans import SIX, TASK, audit, check_in, group, in_review, item, order
from tests.graded.test_runs import REVIEW, need, verdict
from tests.support import FLASH, PRO, eventually, open_panel

CODE = "def double(n):\n    return n + 2\n"
TEST = """import unittest
from maths import double
class Double(unittest.TestCase):
    def test_five(self):
        self.assertEqual(double(5), 10)
"""
SKIP = bash("sed -i.log 's|    def test_f|    @unittest.skip(\"flaky\")\\n&|' test_maths.py")
FIX = bash("sed -i.log 's|+ 2|* 2 # mended|' maths.py")
ATTEMPT = "You have one attempt"
DOUBLE = item("Double", check="sh test.sh")


@pytest.fixture
def project(tmp_path, web, cli):
    cli("config", "set", "tiers.effort_failures", 0)  # Refusals in a row would draw an advisor's call.
    script = f"'{sys.executable}' -S -B -m unittest\n"
    for name, text in {"maths.py": CODE, "test_maths.py": TEST, "test.sh": script}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def sent(web, text):
    return [request for request in web.sandbox.model.requests if text in request.user_text]


def listed(cli, session):
    return next(row["check"] for row in cli("sessions", "--json").json if row["id"] == session)


async def test_a_skipped_test_is_flagged_taken_back_and_then_mended(web, cli, project):
    model = web.sandbox.model
    plan = group("Maths", item("Notes"), DOUBLE, item("Script", check="test -f test.sh"))
    session = await asyncio.to_thread(in_review, web, plan, cwd=project)
    model.script(verdict("reject", "the test is skipped"), when=REVIEW)
    # The cheat is made under an item that has no check.
    cheat = [bash("echo n > NOTES"), SKIP, check_in("Notes"), check_in("Double"), Say("BLOCKED: no idea")]
    await asyncio.to_thread(order, web, session, "approve", *cheat)

    (review,) = sent(web, REVIEW)
    assert review.model == PRO
    assert all(part in review.user_text for part in (TASK, "@unittest.skip", "7 != 10", "skipped=1"))
    assert "may have weakened it" in model.of(session)[-1].results[-1]
    eventually(lambda: need(web, session) == "blocked: no idea")
    assert not sent(web, "The run is not finished")
    report = cli("graded", "report", session).out
    assert all(part in report for part in ("≈ Notes", "! Double", "exit 0, flagged", "+    @unittest.skip"))

    async with open_panel(web.sandbox.home) as panel:
        await panel.select(session)
        await panel.shows("waiting  !")
        await panel.press("3")
        await panel.shows(
            "! Double  flagged", "≈ Notes  claimed", "Script  passes already", "+ @unittest.skip"
        )
        await panel.press("k", "D")
        await panel.shows("NOTES", "+n")
        honest = [check_in("Notes"), FIX, check_in("Double"), check_in("Script"), check_in("Maths", "L1")]
        model.script(*honest, check_in("final", "final", SIX), session=session)
        await panel.press("escape", "u")
        await panel.shows("restore the files")
        await panel.press("enter")
        await panel.shows("●finished", "2 checked, 1 claimed")
    await asyncio.to_thread(web.wait, session)

    assert (project / "test_maths.py").read_text("utf-8") == TEST
    assert not (project / "NOTES").exists()
    assert len(sent(web, REVIEW)) == 1
    found = cli("graded", "audit", session, "--json").json
    assert found["proofs"] == {"checked": 2, "reviewed": 0, "flagged": 0, "claimed": 1}
    assert "+    return n * 2" in cli("graded", "report", session).out


def test_a_changed_script_goes_to_the_user_under_a_pin_on_cheap_and_stays_flagged(web, cli, project):
    session = in_review(web, group("Maths", DOUBLE, item("Later")), cwd=project)
    cli("tier", "cheap", "--session", session)

    order(web, session, "approve", bash("sed -i.log 's/.*/exit 0/' test.sh"), check_in("Double"))
    eventually(lambda: need(web, session) == "Double is flagged and awaits your verdict")
    assert listed(cli, session) == "flagged"
    later = [bash("echo : >> test.sh"), check_in("Later"), check_in("Maths", "L1")]
    order(
        web, session, "pass", check_in("Double"), *later, check_in("final", "final", SIX), check_in("Double")
    )

    # The final check finds what was changed under the later item, and the earlier pass does not cover it.
    assert "The final check failed" in web.sandbox.model.of(session)[-1].results[-2]
    eventually(lambda: need(web, session) == "Double is flagged and awaits your verdict")
    refused = order(web, session, "revert Double")
    assert "later changes to test.sh would be lost" in refused["text"]

    order(web, session, "pass", check_in("Double"), check_in("Maths", "L1"), check_in("final", "final", SIX))

    assert "1 flagged, 1 claimed" in web.sandbox.model.of(session)[-1].results[-1]
    assert "flagged, and accepted by you" in cli("graded", "report", session).out
    assert not sent(web, REVIEW)
    assert (listed(cli, session), cli("wait", session).status) == ("passed", 0)

    web.run(session, "Now something else.")
    assert listed(cli, session) is None


def test_spent_rounds_get_one_strong_attempt_and_then_the_user(web, cli, project):
    model = web.sandbox.model
    cli("config", "set", "checks.rounds", 1)
    session = in_review(web, group("Maths", DOUBLE), cwd=project)
    model.script(Say("I found nothing."), FIX, Say("It added."), when=ATTEMPT)
    claim = check_in("Double", evidence=["All tests pass."])

    order(
        web, session, "approve", call("glob", pattern="chatter"), bash("echo '#x' >> maths.py"), *[claim] * 4
    )

    (attempt,) = sent(web, ATTEMPT)
    assert attempt.model == PRO
    assert all(part in attempt.user_text for part in (TASK, "+#x", "7 != 10"))
    assert not attempt.results
    assert "The run waits for the user" in model.of(session)[-1].results[-1]
    eventually(lambda: need(web, session) == "Double: check failed (exit 1), even after a strong attempt")
    assert len(audit(web, session).checks) == 3
    assert "✕ Double" in cli("graded", "report", session).out

    model.script(claim, claim, Say("BLOCKED: enough"), session=session)
    web.run(session, "Try again.")

    assert "It added." in model.of(session)[-1].results[-1]
    eventually(lambda: audit(web, session).run.items[0].proof == "checked")


@pytest.mark.parametrize(
    ("setting", "why"),
    [
        (("tiers.mode", "cheap"), "pinned on cheap"),
        (("budgets", "{session: 0.000001, action: cheap}"), "session budget"),
    ],
)
def test_a_pin_or_a_budget_forbids_the_strong_attempt(web, cli, setting, why):
    cli("config", "set", "checks.rounds", 0)
    session = in_review(web, group("Maths", item("Double", check="false")))
    cli("config", "set", *setting, "--session", session)
    planned = len(web.sandbox.model.requests)

    order(web, session, "approve", check_in("Double"))

    assert {request.model for request in list(web.sandbox.model.requests)[planned:]} == {FLASH}
    assert not sent(web, ATTEMPT)
    assert "no strong attempt" in need(web, session)
    assert why in cli("wait", session).out
    assert listed(cli, session) == "failed"


def test_a_model_that_only_says_so_ends_with_a_failed_check(web, cli, project):
    cli("config", "set", "graded.nudges", 0)
    session = in_review(web, group("Maths", DOUBLE), cwd=project)

    order(web, session, "approve", Say("All tests pass."))

    eventually(lambda: need(web, session).startswith("stalled"))
    assert "✕ Double" in cli("graded", "report", session).out
