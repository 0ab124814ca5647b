"""What a new session is told about the last one."""

import os

import msgspec
import pytest

from dshsuite.client import HomeControl
from dshsuite.demo.script import Fail, Say, bash, call
from dshsuite.features.savings.carry.briefing import asks_to_continue, of_handoff
from dshsuite.features.savings.carry.states import CarriedStates, WorkingState
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.settings import CarrySettings
from dshsuite.store.journal import Journal
from tests.support import eventually

OPENING = "Background from earlier work"
COOKIE = "Fix the login bug where the previous session cookie is reused."
KEY = "sk-" + "a1b2c3d4" * 4


@pytest.fixture
def control(web):
    return HomeControl(web.sandbox.home)


@pytest.fixture
def start(web, tmp_path):
    def run(text, *lines, workspace="", provider=None):
        session = web.create(web.sandbox.workspace(tmp_path.name + workspace))
        if provider:
            web.pick(session, provider, "b1")
            web.pick(web.create(), "deepseek-official", "deepseek-flash")  # A pick is also the default.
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


@pytest.fixture
def diary(start, web, control):
    """Leaves unfinished work on the provider `backup`."""

    def leave():
        web.sandbox.model.outages["b1"] = Fail(400)
        session, _requests = start("Tidy my diary", provider="backup")
        eventually(lambda: CarriedStates(control.db).of(session).interrupted)

    return leave


@pytest.mark.parametrize(("mode", "text"), [("auto", "continue"), ("always", COOKIE)])
def test_no_wording_and_no_setting_tells_another_provider(start, diary, control, mode, text):
    control.config.set("savings.carry_over", mode)
    diary()
    session, requests = start(text)
    assert not any("diary" in request.user_text for request in requests)
    eventually(lambda: "/carry deepseek-official" in str([*map(str, texts_of(control, session))]))


def texts_of(control, session):
    return [entry.text for entry in Journal(control.db).of_session(session)]


def test_nothing_is_carried_where_a_tier_could_take_it_elsewhere(start, control):
    first, _requests = start("Tidy my diary", Fail(400))
    eventually(lambda: CarriedStates(control.db).of(first).interrupted)
    control.config.set("tiers.strong", {"provider": "backup", "model": "b1"})
    assert "diary" not in start("continue")[1][0].user_text


def test_a_command_that_names_the_provider_carries_work_to_it(diary, web, tmp_path):
    diary()
    session = web.create(web.sandbox.workspace(tmp_path.name))
    for line in ("/carry", "/carry backup"):
        refusal = web.command(session, line)
        assert refusal["kind"] == "error"
        assert refusal["text"].endswith("/carry deepseek-official")
    assert "- Tidy my diary" in web.command(session, "/carry DeepSeek-Official")["text"]
    web.run(session, "Go ahead")
    assert "- Tidy my diary" in web.sandbox.model.of(session)[0].user_text


def test_a_session_of_several_providers_or_of_unknown_ones_is_new_to_all():
    reach = frozenset({"a"})
    assert not WorkingState("s", "w", {"a"}).unfamiliar(reach)
    assert WorkingState("s", "w", {"a", "b"}).unfamiliar(reach) == reach
    released = b'{"session": "s", "workspace": "w", "provider": "a"}'
    assert msgspec.json.decode(released, type=WorkingState).unfamiliar(reach) == reach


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
                "Finish the work from the last session.",
                "继续",
                "let’s resume",
                "Resume the work",
                "Let's get back to it",
                "Finish what we started yesterday",
                "我们继续吧",
                "接着上次的做",
                "昨天的活继续",
            )
        ),
        *(
            (text, False)
            for text in (
                "fix the paths",
                "why does continue skip this loop?",
                "resume.pdf is broken",
                COOKIE,
                "Resume the download after a network drop",
                "Go on the website and check the links",
                "Pick up the port from the environment",
                "Where was I wrong in this proof?",
                "Why is the user logged out after the previous session?",
                "继续按钮点了没反应",
                "这个功能可以做到哪种程度",
            )
        ),
    ],
)
def test_asking_to_continue(text, asks):
    assert asks_to_continue(text) == asks


def test_the_preferred_handoff_note_of_the_latest_day_leads_with_its_status(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    for name, saved in (("old-ledger.md", 10**9), ("ledger.md", 2 * 10**9), ("other.md", 2 * 10**9 + 1)):
        (folder / name).write_text("\ufeff# History\r\nlong ago\r\n\r\n# Status\r\nhalf done\r\n")
        os.utime(folder / name, (saved, saved))
    lines = of_handoff(tmp_path, CarrySettings(handoff_dir="notes", handoff_prefer=("ledger",)))
    assert lines[:3] == ["From the handoff note ledger.md:", "# Status", "half done"]
