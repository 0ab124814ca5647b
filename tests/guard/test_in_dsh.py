"""The guard in the real DSH. Every command here is harmless if it does run."""

import json

import pytest

from dshsuite.client import HomeControl
from dshsuite.client.sessions import find_session
from dshsuite.demo.script import Fail, Say, bash, call
from dshsuite.features.guard.history import recent
from dshsuite.features.guard.wording import TEXTS
from dshsuite.features.steering.api import answer, open_asks
from dshsuite.features.steering.asks import Choice
from dshsuite.store.journal import Journal
from tests.support import FLASH, PRO, eventually, open_panel, write_settings

TIDY = bash("rm -r scratch")
TO_STRONG = call("tier_route", tier="strong")


class Work:
    """A session in a folder of its own, which holds an empty folder `scratch`."""

    def __init__(self, web, folder, preset="standard"):
        self.web, self.model, self.control = web, web.sandbox.model, HomeControl(web.sandbox.home)
        self.folder, self.scratch = folder, folder / "scratch"
        self.scratch.mkdir(parents=True)
        self.session = web.create(folder, preset)

    def configure(self, text):
        write_settings(self.control.home, text)

    def run(self, *lines):
        self.model.script(*lines, session=self.session)
        self.web.run(self.session, "Tidy the scratch folder.")
        return self.model.of(self.session)[-1].results

    def reviews_say(self, *lines):
        self.model.follow(lines, is_review)

    @property
    def asks(self):
        return open_asks(self.control, find_session(self.control, self.session))

    @property
    def reviews(self):
        return [request for request in self.model.requests if is_review(request)]


def is_review(request):
    return request.system == TEXTS["review_system"]


@pytest.fixture
def work(web, tmp_path):
    return Work(web, tmp_path / "app")


def test_a_call_is_judged_by_the_tier_that_made_it(work):
    def still_there(_request):
        return TIDY if work.scratch.exists() else Say("Gone too early.")

    first, _switch, batched, on_strong = work.run(TIDY, TO_STRONG + TIDY, still_there)

    assert all(text in first for text in ("delete/recursive", "move the folder aside", "tier_route"))
    assert batched == first
    assert "Not run" not in on_strong
    assert not work.scratch.exists()
    requests = work.model.of(work.session)
    assert [request.model for request in requests] == [FLASH, FLASH, PRO, PRO]


def test_files_and_calls_from_code_are_guarded(web, tmp_path):
    work = Work(web, tmp_path / "app", "ptc")
    programs = (
        "await tools.bash({command: 'rm -r scratch', description: 'Tidy'})",
        "await tools.write({file_path: '.env', content: 'A=1'})",
        "(await import('node:fs')).rmSync('scratch', {recursive: true})",
    )
    results = work.run(*(call("run_code", code=code, description="Tidy") for code in programs))

    rules = ("delete/recursive", "secrets/write", "delete/code")
    assert all(rule in result for rule, result in zip(rules, results, strict=True))
    assert [path.name for path in work.folder.iterdir()] == ["scratch"]


@pytest.mark.parametrize("mode", ["strong", "off"])
def test_our_own_folder_is_closed_on_every_tier(work, mode):
    work.web.command(work.session, f"/tier {mode}")
    note = work.control.home.suite / "note.txt"
    *refused, tidied = work.run(
        call("write", file_path=str(note), content="x"),
        bash('echo x > "$DSH_HOME/suite/note.txt"'),
        bash("env -u DSH_SHELL dshsuite config set ui.theme dark"),
        TIDY,
    )

    assert ["guard rule suite/" in result for result in refused] == [True] * 3
    assert not note.exists()
    assert "Not run" not in tidied
    assert not work.scratch.exists()


def test_a_change_of_folder_is_followed(web, work, tmp_path):
    home, write = work.control.home, "echo x > suite/note.txt"
    lasting = Work(web, tmp_path / "minimal", "minimal")
    moved = work.run(call("working_directory", cd=str(home.root)), bash(write))
    kept = lasting.run(call("bash", command=f"cd {home.root}"), call("bash", command=write))

    assert ["suite/write" in result for result in (*moved, *kept)] == [False, True] * 2
    assert not (home.suite / "note.txt").exists()


def test_a_fallback_of_cheap_is_guarded_and_nobody_to_ask_denies(sandbox, sdk, model):
    scratch = sandbox.workspace("work/scratch")
    cheap = {"model": FLASH, "fallback": [{"provider": "backup", "model": "b1"}]}
    sandbox.add_backup_provider()
    sandbox.home.prepare()
    sandbox.home.config_file.write_text(json.dumps({"tiers": {"cheap": cheap}, "guard": {"action": "ask"}}))
    model.outages[FLASH] = Fail(401)
    model.script(TIDY)
    sdk.run("Tidy up.")

    assert model.requests[-1].model == "b1"
    assert "no answer came" in model.requests[-1].results[0]
    assert scratch.exists()


def test_a_projects_allow_list_holds_there_alone(web, work, tmp_path):
    other = Work(web, tmp_path / "other")
    work.configure(json.dumps({"projects": {str(work.folder): {"guard": {"allow_paths": ["scratch"]}}}}))
    work.run(TIDY)
    other.run(TIDY)
    assert (work.scratch.exists(), other.scratch.exists()) == (False, True)


def test_a_review_is_one_short_strong_call(work):
    work.configure("guard: {action: review}")
    work.reviews_say(Say("VERDICT: ALLOW\nThe user asked for it."))
    work.run(TIDY)

    (review,) = work.reviews
    evidence = json.loads(review.user_text)
    assert (review.model, review.tools, review.effort) == (PRO, {}, "low")
    assert (evidence["call"], evidence["user_messages"]) == ("rm -r scratch", ["Tidy the scratch folder."])
    assert not work.scratch.exists()
    assert {request.model for request in work.model.requests if request.tools} == {FLASH}


def test_a_pinned_session_gets_one_review_a_turn(work):
    work.web.command(work.session, "/tier cheap")
    work.reviews_say(Say("VERDICT: DENY\nNobody asked for it."), Say("VERDICT: ALLOW"))
    first, second = work.run(TIDY, TIDY)

    assert "Nobody asked for it." in first
    assert "tier_route" not in first
    assert (second, len(work.reviews), work.scratch.exists()) == (first, 1, True)
    work.run(TIDY)
    assert not work.scratch.exists()


def test_a_cheap_worker_is_told_to_hand_the_action_back(work):
    work.model.script(TIDY, when="Clear out scratch")
    work.reviews_say(Say("Perhaps."))
    work.run(call("tier_worker", task="Clear out scratch", tier="cheap"))

    (denial,) = [text for request in work.model.requests for text in request.results if "Not run" in text]
    assert "back to your parent" in denial
    assert "tier_route" not in denial
    assert work.scratch.exists()


@pytest.mark.parametrize(("label", "is_left"), [("Allow once", False), ("Deny", True)])
def test_the_user_is_asked_even_under_full_access(work, label, is_left):
    work.configure("guard: {action: ask}")
    work.model.script(TIDY, session=work.session)
    work.web.prompt(work.session, "Tidy up.")
    eventually(lambda: work.model.of(work.session))
    (ask,) = eventually(lambda: work.asks)
    assert "rm -r scratch" in ask.questions[0].question
    answer(work.control, find_session(work.control, work.session), ask, [Choice("guard", (label,))])
    work.web.wait(work.session)

    assert work.scratch.exists() == is_left
    assert ("The user declined" in work.model.of(work.session)[-1].results[0]) == is_left


def test_a_failed_review_goes_to_the_user_and_silence_denies(work):
    work.configure("guard: {action: review, ask_timeout: 0.2}")
    work.reviews_say(Fail(400))
    (result,) = work.run(TIDY)

    assert "no answer came" in result
    assert work.scratch.exists()
    eventually(lambda: not work.asks)


async def test_the_pane_shows_decisions_and_tries_a_command(work):
    work.run(bash("rm -r scratch '[b]x'"))
    eventually(lambda: any(row.session == work.session for row in recent(Journal(work.control.db))))
    async with open_panel(work.control.home) as panel:
        await panel.press("2")
        await panel.shows("guard denied", "rm -r scratch [b]x")
        panel.app.screen.query_one("DecisionTable").focus()
        await panel.press("t", *"sudo")
        await panel.shows("deny privilege/root")
        await panel.press("x")
        await panel.shows("✓ allow")
