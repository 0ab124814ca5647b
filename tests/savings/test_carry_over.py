"""What a new session is told about the last one."""

import os
import time

import pytest
from msgspec.structs import replace

from dshsuite.control import Control
from dshsuite.demo.script import Fail, Say, bash, call
from dshsuite.features.savings.carry.briefing import asks_to_continue, of_handoff
from dshsuite.features.savings.carry.redact import redacted
from dshsuite.features.savings.carry.states import CarriedStates
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.settings import CarrySettings
from tests.support import eventually

OPENING = "Background from earlier work"
KEY = "sk-" + "a1b2c3d4" * 4


@pytest.fixture
def control(web):
    return Control(web.sandbox.home)


@pytest.fixture
def start(web, tmp_path):
    def run(text, *lines, workspace=""):
        session = web.create(web.sandbox.workspace(tmp_path.name + workspace))
        web.sandbox.model.script(*lines, session=session)
        web.run(session, text)
        return session, web.sandbox.model.of(session)

    return run


def test_unfinished_work_reaches_the_next_session_of_that_workspace_once(start, control):
    writes = [
        call("write", file_path="new.py", content="x"),
        call("edit", file_path="absent.py", old_string="a", new_string="b"),
    ]
    first, _requests = start(f"Move billing to the new schema with {KEY}", *writes, Fail(400))
    eventually(lambda: CarriedStates(control.db).of(first).interrupted)
    assert OPENING not in start("Hello", workspace="-other")[1][0].user_text

    second, (opening, later) = start("Hello", bash("true"))
    assert "- Move billing to the new schema with [redacted]" in opening.user_text
    assert "- new.py" in opening.user_text
    assert "absent.py" not in opening.user_text
    assert later.user_text.count(OPENING) == 1
    assert later.system == opening.system
    assert KEY not in repr(CarriedStates(control.db).of(first))
    (booked,) = Ledger(control.db).latest(9, session=second, technique="carry-over")
    assert booked.saved < -30


def test_unfinished_work_reaches_another_provider_only_if_asked_for(start, control):
    first, _requests = start("Tidy my diary", Fail(400))
    states = CarriedStates(control.db)
    eventually(lambda: states.of(first).interrupted)
    assert states.of(first).provider == "deepseek-official"
    local = replace(states.of(first), provider="local")
    states.save(local)
    second, (opening, *_later) = start("Hello")
    assert OPENING not in opening.user_text
    eventually(lambda: not states.of(second).turn_open)
    states.save(replace(local, at=time.time()))
    assert "- Tidy my diary" in start("continue")[1][0].user_text


def test_finished_work_is_handed_on_only_if_asked_for(start):
    start("Rename the tax module")
    assert OPENING not in start("Continued fractions: explain them")[1][0].user_text
    assert "- Continued fractions" in start("continue")[1][0].user_text


def test_open_todos_count_as_unfinished_and_off_hands_on_nothing(start, control):
    todos = [{"content": "Backfill", "status": "pending"}, {"content": "Schema", "status": "completed"}]
    start("Migrate", call("todo_write", todos=todos))
    control.config.set("savings.carry_over", "off")
    assert OPENING not in start("continue")[1][0].user_text
    control.config.set("savings.carry_over", "auto")
    assert "Still to do:\n- Backfill" in start("Hello")[1][0].user_text


def test_summaries_are_opt_in_cheap_and_booked(start, web, control):
    control.config.set("savings", {"carry_over": "always", "carry": {"summarise_every": 1, "stale_after": 0}})
    web.sandbox.model.follow(
        [Say("- Goal: faster search")], lambda asked: "three short bullets" in asked.system
    )
    session, _requests = start("Make search faster")
    (booked,) = eventually(lambda: Ledger(control.db).latest(1, session=session, technique="summary"))
    assert booked.model == "deepseek-flash"
    assert booked.after > booked.output > 0
    control.config.set("savings.carry.summarise_every", 0)
    assert "Goal: faster search" in start("Hello")[1][0].user_text
    assert OPENING not in start("Hello")[1][0].user_text  # The same text, too soon.


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        *(
            (text, True)
            for text in (
                "Continue",
                "please continue with the tests",
                "Where were we?",
                "继续",
                "let’s resume",
            )
        ),
        *(
            (text, False)
            for text in ("fix the paths", "why does continue skip this loop?", "resume.pdf is broken")
        ),
    ],
)
def test_asking_to_continue(text, asks):
    assert asks_to_continue(text) == asks


@pytest.mark.parametrize(
    "text",
    [
        "my password is hunter2",
        "export DB_PASSWORD='hunter2 too'",
        '{"api_key": "hunter2"}',
        "psql postgres://admin:hunter2@db/shop",
        "curl -u admin:hunter2 -H 'Authorization: Bearer hunter2hunter2'",
        "login --token hunter2",
        "密码是hunter2",
        "-----BEGIN RSA PRIVATE KEY-----\nhunter2",
        "ghp_hunter2hunter2hunter2",
    ],
)
def test_secrets_are_redacted(text):
    assert "hunter" not in redacted(text, 160)


def test_ordinary_requests_are_not():
    text = "Fix the token counter in src/billing/test_invoice_totals_v2.py"
    assert redacted(text, 160) == text


def test_the_preferred_handoff_note_of_the_latest_day_leads_with_its_status(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    for name, saved in (("old-ledger.md", 10**9), ("ledger.md", 2 * 10**9), ("other.md", 2 * 10**9 + 1)):
        (folder / name).write_text("\ufeff# History\r\nlong ago\r\n\r\n# Status\r\nhalf done\r\n")
        os.utime(folder / name, (saved, saved))
    lines = of_handoff(tmp_path, CarrySettings(handoff_dir="notes", handoff_prefer=("ledger",)))
    assert lines[:3] == ["From the handoff note ledger.md:", "# Status", "half done"]
