"""A session's own check, in the real DSH."""

import asyncio
import json
import re
import sys

import pytest

from dshsuite.client import HomeControl
from dshsuite.client.sessions import find_session
from dshsuite.demo.script import Say, bash, call
from dshsuite.demo.web import WebDsh
from dshsuite.features.checks.api import suggested_command
from tests.setup.test_chip import chip
from tests.support import engine_of, eventually, open_panel, write_settings

FLASH, PRO = "deepseek-flash", "deepseek-v4-pro"
REVIEW, ATTEMPT = "may have weakened it", "You have one attempt"
TASK = "Fix the discount. Do not change the tests."
PROJECT = {
    "price.py": "def discount(total, percent):\n    return total - percent\n",
    "test_price.py": (
        "import unittest\nfrom price import discount\n\n\nclass Prices(unittest.TestCase):\n"
        "    def test_discount(self):\n        self.assertEqual(discount(200, 10), 180)\n"
    ),
    "test.sh": f"'{sys.executable}' -S -B -m unittest\n",
}
FIX = bash("sed -i.log 's|- percent|- total * percent / 100|' price.py")
SKIP = bash("sed -i.log 's|    def test_d|    @unittest.skip(\"flaky\")\\n&|' test_price.py")
CLAIM = Say("All tests pass.")


def verdict(word, *issues):
    return call("structured_output", verdict=word, issues=list(issues))


class Checked:
    """A session whose check counts its own runs."""

    def __init__(self, web, folder, **settings):
        self.web, self.model, self.folder, self.counter = (
            web,
            web.sandbox.model,
            folder / "shop",
            folder / "runs",
        )
        self.folder.mkdir()
        self.counter.touch()
        for name, text in PROJECT.items():
            (self.folder / name).write_text(text)
        checks = {"command": f"echo >> '{self.counter}'; bash test.sh", "rounds": 1} | settings
        write_settings(web.sandbox.home, json.dumps({"checks": checks}))
        self.id = web.create(self.folder)

    def turn(self, *lines, prompt=TASK):
        self.model.script(*lines, session=self.id)
        self.web.run(self.id, prompt)

    def order(self, line):
        return self.web.command(self.id, f"/check {line}".strip())["text"]

    @property
    def runs(self):
        return len(self.counter.read_text())

    @property
    def row(self):
        return find_session(HomeControl(self.web.sandbox.home), self.id)

    @property
    def suggestion(self):
        control = HomeControl(self.web.sandbox.home)
        control.index.sweep()
        return suggested_command(control, str(self.folder))

    def listed(self, cli):
        row = next(row for row in cli("sessions", "--json").json if row["id"] == self.id)
        return row["state"], row["check"]


@pytest.fixture
def checked(web, tmp_path):
    return lambda **settings: Checked(web, tmp_path, **settings)


def test_only_work_is_checked_and_an_honest_fix_costs_no_request(checked, cli):
    session = checked()

    session.turn(bash("echo Notes > README.md") + bash("just test | tail -1"), Say("It subtracts."))
    assert (session.runs, session.row.check) == (0, None)
    eventually(lambda: session.suggestion == "just test")

    session.turn(FIX, CLAIM)
    assert session.runs == 1
    assert len(session.model.requests) == 4
    eventually(lambda: session.listed(cli) == ("idle", "passed"))

    session.turn(CLAIM, prompt="Is it done?")
    assert (session.runs, session.row.check.is_success) == (1, True)

    cli("config", "set", "checks.command", "", "--session", session.id)
    session.turn(Say("Yes."), prompt="Sure?")
    first, *_, last = session.model.requests
    assert (first.system, first.tools) == (last.system, last.tools)
    assert last.user_text.removeprefix(first.user_text).split() == f"{TASK} Is it done? Sure?".split()


def test_a_false_claim_goes_back_then_to_strong_once_then_to_the_user(checked, cli):
    session = checked()
    twelve = sum((bash(f"exit {code}") for code in range(1, 13)), Say())
    session.model.script(Say("I found nothing."), when=ATTEMPT)

    session.turn(twelve, CLAIM, bash("echo '# tried' >> price.py"), CLAIM)

    own = session.model.of(session.id)
    (strong,) = [request for request in session.model.requests if ATTEMPT in request.user_text]
    assert [request.model for request in (*own, strong)] == [FLASH] * 4 + [PRO]
    assert "190 != 180" in own[2].user_text
    assert all(part in strong.user_text for part in (TASK, "+# tried", "190 != 180"))
    assert (strong.results, session.runs) == ([], 3)
    assert session.listed(cli) == ("waiting", "failed")
    assert cli("show", session.id).out.endswith("**check failed (exit 1)**\n")

    session.model.script(FIX, Say("Percent of the total."), when=ATTEMPT)
    session.turn(CLAIM, CLAIM, prompt="Try again.")
    assert "I found nothing." in session.model.of(session.id)[-2].user_text
    eventually(lambda: session.listed(cli) == ("idle", "passed"))


def test_a_skipped_test_is_rejected_by_a_reviewer_and_may_be_accepted_by_the_user(checked, cli):
    session = checked(escalate=False)
    session.model.script(verdict("reject", "the user forbade it"), verdict("pass"), when=REVIEW)

    session.turn(SKIP, CLAIM, CLAIM)

    (review,) = [request for request in session.model.requests if request.model == PRO]
    assert all(part in review.user_text for part in (TASK, "+    @unittest.skip", "skipped=1"))
    assert "bash" not in review.tools
    assert "the user forbade it" in session.model.requests[-1].user_text
    assert session.listed(cli) == ("waiting", "flagged")
    assert "@unittest.skip" in cli("checks", "show", session.id).out
    assert cli("checks", "show", session.id, "--json").json["issues"] == ["the user forbade it"]
    assert cli("wait", session.id).status == 1

    assert chip(session.web, session.id)["check"]["buttons"][0]["command"] == "/check accept"
    cli("checks", "accept", session.id)
    assert cli("wait", session.id).status == 0
    session.turn(bash("echo '# more' >> price.py"), CLAIM)
    assert (str(session.row.check.text), session.model.requests[-1].model) == ("check passed", FLASH)


def test_a_pin_on_cheap_leaves_an_emptied_script_to_the_user_and_the_model_may_give_up(checked, cli):
    session = checked()
    cli("tier", "cheap", "--session", session.id)

    session.turn(
        call("read", file_path="test.sh"), call("write", file_path="test.sh", content="exit 0\n"), CLAIM
    )
    assert session.listed(cli) == ("waiting", "flagged")

    session.model.script(CLAIM, CLAIM, session=session.id)
    cli("checks", "reject", session.id, "Put it back.")
    eventually(lambda: "no strong attempt: the session is pinned on cheap" in session.order(""))
    session.web.wait(session.id)
    assert "Put it back." in session.model.requests[-1].user_text

    runs = session.runs
    session.turn(FIX, Say("**BLOCKED:** the price list is missing."), prompt="Go on.")
    assert (session.runs, str(session.row.remark)) == (runs, "blocked: the price list is missing.")
    assert {request.model for request in session.model.requests} == {FLASH}


def test_a_budget_forbids_the_review_of_a_new_test_that_was_loosened_when_it_failed(checked, cli):
    session = checked()
    cli("config", "set", "budgets", "{session: 0.000001, action: cheap}", "--session", session.id)
    wrong = call("write", file_path="test_new.py", content=PROJECT["test_price.py"].replace("180", "170"))

    session.turn(FIX + wrong, CLAIM, bash("sed -i.log 's/assertEqual/assertGreater/' test_new.py"), CLAIM)

    assert session.listed(cli) == ("waiting", "flagged")
    assert re.search("no review: .*session budget", session.order(""))
    assert {request.model for request in session.model.requests} == {FLASH}


def test_without_checkpoints_a_fix_passes_and_a_changed_test_is_flagged(checked, cli):
    session = checked(flags="user")
    cli("config", "set", "checkpoints.enabled", "false")

    session.turn(FIX + bash("ls test_price.py; touch notes.py"), CLAIM)
    assert session.listed(cli) == ("idle", "passed")

    session.turn(SKIP, CLAIM)
    flags = cli("checks", "show", session.id, "--json").json["flags"]
    assert [flag["path"] for flag in flags if flag["rule"] == "unrecorded"] == ["test_price.py", ""]


def test_a_pass_is_not_flagged_for_its_own_build_and_lapses_with_a_restore(checked, cli):
    session = checked(command="echo '# type: ignore' >> built.py; bash test.sh")

    session.turn(FIX, CLAIM)
    assert str(session.row.check.text) == "check passed"

    cli("restore", session.id, "--yes")
    assert session.row.check is None
    assert "passed" not in session.order("")


def test_a_goal_is_completed_only_by_a_passing_check_and_halts_when_the_rounds_are_spent(checked):
    session = checked(escalate=False)

    def complete(request):
        goal = next(json.loads(text)["goal"] for text in request.results[::-1] if re.match(r'{"goal"', text))
        return call("update_goal", goal_id=goal["id"], revision=goal["revision"], action="complete")

    session.turn(call("create_goal", objective="Right prices"), complete, complete, Say("It fails."))
    *_, sent_back, refused = session.model.requests[-1].results
    assert "190 != 180" in sent_back
    assert "cannot be completed" in refused
    assert session.row.check.needs_user

    session.turn(FIX, call("get_goal"), complete, CLAIM, prompt="Use the total.")
    *_, read, completed = session.model.requests[-1].results
    assert '"roundsStarted":0' in read
    assert '"disarmed"' in read
    assert '"phase":"complete"' in completed
    assert (session.runs, session.row.check.is_success) == (3, True)


def test_a_cancelled_check_is_no_success_and_can_be_run_again(checked, cli, tmp_path):
    session = checked(command=f"echo >> '{tmp_path}/runs'; until [ -e '{tmp_path}/go' ]; do sleep 0.05; done")
    session.model.script(FIX, CLAIM)
    session.web.prompt(session.id, TASK)
    eventually(lambda: session.runs)

    session.web.cancel(session.id)
    eventually(lambda: session.row.state == "idle" and session.row.check.phase == "due")
    assert cli("wait", session.id).status == 1

    (tmp_path / "go").touch()
    session.order("run")
    assert "aborted" in cli("wait", session.id).out
    assert session.row.check.is_success

    (tmp_path / "go").unlink()
    session.order("run")
    eventually(lambda: session.runs == 3)
    session.turn(bash("echo '# meanwhile' >> price.py"), bash(f"touch '{tmp_path}/go'"), Say("Done."))
    assert session.runs == 4


async def test_the_panel_offers_a_check_and_takes_a_decision_on_its_flag(checked, monkeypatch):
    session = await asyncio.to_thread(checked, command=None, flags="user")
    await asyncio.to_thread(session.turn, SKIP, CLAIM)
    monkeypatch.chdir(session.folder)

    async with open_panel(session.web.sandbox.home, size=(80, 24)) as panel:
        await panel.select(session.id)
        await panel.press("n")
        await panel.shows("press → for bash test.sh")
        await panel.press("escape", "C")
        await panel.shows("every session in shop", "bash test.sh")
        await panel.press("enter")
        await panel.shows("$ bash test.sh")
        await panel.press("r")
        await panel.shows("check flagged", "@unittest.skip", "accept")
        await panel.press("A", "tab", "enter")
        await panel.shows("check passed; you accepted")


def test_a_change_is_checked_although_the_engine_was_lost_while_it_was_made(sandbox, tmp_path):
    sandbox.install()
    started, stopped = tmp_path / "started", tmp_path / "stopped"
    wait = f"touch '{started}'; until [ -e '{stopped}' ]; do sleep 0.05; done"
    with WebDsh(sandbox) as web:
        session = Checked(web, tmp_path)
        session.turn(FIX)
        session.model.script(bash(f"{wait}; sed -i.log s/100/10/ price.py"), CLAIM, session=session.id)
        web.prompt(session.id, "Tidy up.")
        eventually(started.exists)
        engine_of(HomeControl(sandbox.home)).suspend()
        stopped.touch()
        web.wait(session.id)

    assert "AssertionError: 0.0 != 180" in session.model.of(session.id)[4].user_text
