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
from tests.guard.project import commit_all, fill
from tests.support import FLASH, PRO, eventually, open_panel, write_settings

REMOVAL = "rm -r scratch$UNSET"
"""The guard cannot know its target, so it is stopped whatever the folder holds."""
TIDY = bash(REMOVAL)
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

    _switch, batched, on_strong = work.run(TO_STRONG + TIDY, still_there)

    assert all(text in batched for text in ("delete/recursive", "move it aside", "repeat the call"))
    assert "Not run" not in on_strong
    assert not work.scratch.exists()
    requests = work.model.of(work.session)
    assert [request.model for request in requests] == [FLASH, PRO, PRO]


def test_files_and_calls_from_code_are_guarded(web, tmp_path):
    work = Work(web, tmp_path / "app", "ptc")
    programs = (
        "await tools.bash({command: 'rm -r scratch$UNSET', description: 'Tidy'})",
        "await tools.write({file_path: '.env', content: 'A=1'})",
        "(await import('node:fs')).rmSync(['scratch'].pop(), {recursive: true})",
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
    work.configure(
        json.dumps({"projects": {str(work.folder): {"guard": {"allow_commands": ["rm -r scratch*"]}}}})
    )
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
    assert (evidence["call"], evidence["user_messages"]) == (REMOVAL, ["Tidy the scratch folder."])
    assert not work.scratch.exists()
    assert {request.model for request in work.model.requests if request.tools} == {FLASH}


def test_a_repeated_call_gets_one_review_a_turn_with_no_change_of_tier(work):
    work.reviews_say(Say("VERDICT: DENY\nNobody asked for it."), Say("VERDICT: ALLOW"))
    stopped, reviewed, again = work.run(TIDY, TIDY, TIDY)

    assert "repeat the call" in stopped
    assert "Nobody asked for it." in reviewed
    assert (again, len(work.reviews), work.scratch.exists()) == (reviewed, 1, True)
    work.run(TIDY)
    assert not work.scratch.exists()
    assert {request.model for request in work.model.of(work.session) if request.tools} == {FLASH}


def test_a_session_may_revert_its_own_edit_but_not_the_users(work):
    fill(work.folder, "committed", "ours.py users.py")
    commit_all(work.folder)
    fill(work.folder, "uncommitted", "users.py")
    edit = bash("echo x | tee -a ours.py users.py")
    _edited, ours, users = work.run(edit, bash("git restore ours.py"), bash("git restore users.py"))

    assert "Not run" not in ours
    assert all(text in users for text in ("uncommitted work: users.py", "repeat the call"))
    assert [(work.folder / name).read_text().endswith("x\n") for name in ("ours.py", "users.py")] == [
        False,
        True,
    ]


@pytest.mark.parametrize("checkpoints", ["true", "false"])
def test_what_git_holds_and_what_the_session_made_are_free(work, cli, checkpoints):
    work.configure(f"checkpoints: {{enabled: {checkpoints}}}")
    fill(work.folder, "committed", "old/a.py")
    commit_all(work.folder)
    work.run(call("write", file_path="draft.md", content="x"), bash("mkdir try && echo x > try/a.py"))
    assert cli("guard", "rm draft.md", "--session", work.session).status == 0
    assert cli("guard", "rm draft.md", "--project", work.folder).status == 1

    work.run(bash("rm -r old try draft.md"))
    assert sorted(path.name for path in work.folder.iterdir()) == [".git", "scratch"]


@pytest.mark.parametrize(("mode", "is_asked"), [("cheap", True), ("strong", True), ("off", False)])
def test_a_loss_that_nothing_could_undo_is_the_users_to_decide(work, mode, is_asked):
    fill(work.folder, "the only copy", "data/app.db")
    (work.folder / ".gitignore").write_text("data/\n")
    work.web.command(work.session, f"/tier {mode}")
    work.model.script(bash("rm data/app.db"), session=work.session)
    work.web.prompt(work.session, "Start afresh.")
    if is_asked:
        eventually(lambda: work.model.of(work.session))
        (ask,) = eventually(lambda: work.asks)
        assert "could bring back" in ask.questions[0].detail
        answer(work.control, find_session(work.control, work.session), ask, [Choice("guard", ("Deny",))])
    work.web.wait(work.session)

    assert (work.folder / "data/app.db").exists() == is_asked
    assert ("uncommitted work: data/app.db" in work.model.of(work.session)[-1].results[0]) == is_asked
    assert work.reviews == []


def test_a_cheap_worker_is_told_to_hand_the_action_back(work):
    work.model.script(TIDY, TIDY, when="Clear out scratch")
    work.reviews_say(Say("Perhaps."))
    work.run(call("tier_worker", task="Clear out scratch", tier="cheap"))

    *_, denial = [text for request in work.model.requests for text in request.results if "Not run" in text]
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
    work.run(bash(f"{REMOVAL} '[b]x'"))
    eventually(lambda: any(row.session == work.session for row in recent(Journal(work.control.db))))
    async with open_panel(work.control.home) as panel:
        await panel.press("2")
        await panel.shows("guard denied", "$UNSET [b]x")
        panel.app.screen.query_one("DecisionTable").focus()
        await panel.press("t", *"sudo")
        await panel.shows("deny privilege/root")
        await panel.press("x")
        await panel.shows("✓ allow")
