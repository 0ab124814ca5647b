"""The rules of a run, without DSH."""

import string

import pytest

from dshsuite.errors import Refusal
from dshsuite.features.graded import planning, progress
from dshsuite.features.graded.arguments import MAX_GROUPS, MAX_ITEMS, CommitStar, EditPlan, ReviseDo
from dshsuite.features.graded.decisions import decide
from dshsuite.features.graded.effort import chart, is_falling
from dshsuite.features.graded.guides import Guides
from dshsuite.features.graded.orders import GradedOrder, command_in, decision_in, parse_command
from dshsuite.features.graded.run import Run
from dshsuite.features.graded.texts import GUIDES
from tests.graded.plans import (
    DEFAULTS,
    PURPOSE,
    SIX,
    TASK,
    advanced,
    approved,
    edits,
    group,
    item,
    locked,
    mark,
    replanned,
    told,
)

TWO = (group("A", item("a1"), item("a2")), group("B", item("b1")))


@pytest.mark.parametrize(
    ("message", "verb"),
    [
        *(
            (text, "approve")
            for text in ("approve", " OK.\r\n", "Yes, go ahead please", "好的，同意。", "I approve")
        ),
        *((text, "reject") for text in ("reject", "Reject: too long", "不同意", "修改：去掉第二组")),
        *((text, None) for text in ("looks broken", "ok?", "not ok", "yes", "don't approve", "通过了吗")),
        *((text, None) for text in ("同意，这个建议很好", "ok but drop B", "reject? no", "不确定", "")),
    ],
)
def test_free_text_decides_a_review_only_if_it_says_nothing_else(message, verb):
    assert getattr(decision_in(message), "verb", None) == verb


@pytest.mark.parametrize(
    ("message", "line"),
    [("/graded x", "x"), (" @Graded：任务", "任务"), ("\\graded: off", "off"), ("/graded写诗", "写诗")]
    + [(text, None) for text in ("/gradedly x", "use /graded x", "@graded-mode is nice")],
)
def test_a_message_is_a_command_only_if_it_starts_with_one(message, line):
    found = command_in(message)
    assert (found and found.strip()) == line


@pytest.mark.parametrize(
    "task", ["off by one in the pager", "status page", "reject bad uploads", "pass the tests"]
)
def test_a_task_may_begin_with_a_verb(task):
    assert parse_command(task, Run()) == GradedOrder("start", task)


def test_verbs_alone_never_start_a_task():
    assert [parse_command(line, Run()).verb for line in ("OFF", " status ", "pass")] == [
        "off",
        "status",
        "pass",
    ]
    with pytest.raises(Refusal, match="Give a task"):
        parse_command(" ", Run())


def test_a_title_is_told_from_the_reason_after_it():
    run = approved(group("API", item("API: read"), item("b")))
    assert parse_command("fail api: read: too slow", run) == GradedOrder(
        "fail", "too slow", ("L2", "API: read")
    )
    assert parse_command("fail too slow", run) == GradedOrder("fail", "too slow")
    with pytest.raises(Refusal, match="by its title"):
        decide(run, parse_command("pass APi reed", run), 0)


@pytest.mark.parametrize(
    ("plan", "complaint"),
    [
        ([], "at least one group"),
        ([group("A")], "at least one item"),
        ([group("A", item("x")), group("B", item("x"))], "used twice"),
        ([group("A", item("x", accept=[" "]))], "at least one criterion"),
        ([group("A", item("x", spec=""))], "needs a spec"),
        ([group("A", item("x\ny"))], "one line"),
        ([group("A", item("x", colour="red"))], "colour"),
        ([group(f"g{number}") for number in range(MAX_GROUPS + 1)], "at most 100 groups"),
        ([group("A", *(item(f"i{number}") for number in range(MAX_ITEMS + 1)))], "at most 1000 items"),
    ],
)
def test_a_faulty_plan_is_refused(plan, complaint):
    with pytest.raises(Refusal, match=complaint):
        locked(*plan)


@pytest.mark.parametrize(
    ("purpose", "complaint"), [("Too short", "12 characters"), (f"To {TASK}", "repeats")]
)
def test_the_purpose_has_to_say_something(purpose, complaint):
    with pytest.raises(Refusal, match=complaint):
        planning.commit_star(told(Run(), "start", TASK), CommitStar(purpose=purpose))


def test_the_users_mode_beats_the_models():
    run = told(Run(), "start", f"{TASK} [模式:experience]")
    assert planning.commit_star(run, CommitStar(purpose=PURPOSE, mode="correct")).mode == "experience"


def test_a_rejected_plan_keeps_its_items_and_cannot_come_back_unchanged():
    run = told(locked(*TWO), "reject", "Drop B")
    edited = planning.edit_plan(run, EditPlan.parse(edits(TWO[:1])[0]))
    assert [each.title for each in edited.items] == ["a1", "a2"]
    with pytest.raises(Refusal, match="sent back"):
        replanned(run, *TWO)


def test_an_amendment_needs_approval_and_keeps_only_the_progress_whose_terms_stand():
    run = told(advanced(approved(*TWO), 3), "reject", "Tighten a2")
    run = replanned(run, group("A", item("a1"), item("a2", accept=["faster"])), TWO[1])
    assert run.stage == "review"
    assert [node.title for node in told(run, "approve").nodes() if node.done] == ["a1"]


def test_an_approval_holds_only_for_the_plan_that_was_seen():
    run = locked(*TWO)
    changed = planning.commit_star(run, CommitStar(purpose="Something else entirely"))
    with pytest.raises(Refusal, match="has changed"):
        decide(changed, GradedOrder("approve", seen=run.plan_digest), 0)


def test_the_final_check_waits_for_the_last_group_and_a_reopening_undoes_it():
    run = advanced(approved(*TWO), 4)
    assert run.stage == "develop"
    finished = progress.finish(advanced(run), mark("final", "final", evidence=SIX), {}, {})
    reopened = told(finished, "reopen", "", ("L2", "a2"))
    assert (finished.stage, reopened.stage) == ("finished", "develop")
    assert [node.title for node in reopened.nodes() if not node.done] == ["a2", "A"]


def test_a_gate_holds_back_completion_alone_and_a_pass_does_not_survive_reopening():
    run = progress.set_status(
        approved(group("A", item("x", verify="redteam"))), mark("x", status="in_progress")
    )
    run = advanced(told(run, "pass"))
    assert not told(run, "fail", "late", ("L2", "x")).items[0].done
    with pytest.raises(Refusal, match="no standing pass"):
        advanced(progress.set_status(run, mark("x", status="pending")))


def test_a_model_that_keeps_reopening_an_item_is_told_to_pause():
    run = advanced(approved(*TWO))
    for _time in range(progress.MAX_REOPENINGS):
        run = advanced(progress.set_status(run, mark("a1", status="pending")))
    with pytest.raises(Refusal, match="Pause"):
        progress.set_status(run, mark("a1", status="pending"))


def test_revising_how_an_item_is_done_is_recorded_and_changes_its_guide():
    run = progress.revise_do(approved(*TWO), ReviseDo(title="a1", do="subagent"), 7)
    assert [(each.at, each.before, each.to) for each in run.items[0].do_history] == [(7, "self", "subagent")]
    assert "Delegate it" in dict(Guides(run, DEFAULTS).due())["focus:A:a1"]()


def test_a_guide_shows_nothing_of_later_work_and_its_key_ignores_status():
    run = approved(group("A", item("a1", mode="research"), item("a2")))
    guides = dict(Guides(run, DEFAULTS).due())
    started = progress.set_status(run, mark("a1", status="in_progress"))
    assert guides.keys() == dict(Guides(started, DEFAULTS).due()).keys()
    assert "Mode research" in guides["focus:A:a1"]()
    assert not any("a2" in write() for write in guides.values())


def test_both_languages_have_the_same_guides_and_fields():
    def fields(language):
        parse = string.Formatter().parse
        return {
            key: {part[1] for part in parse(text)} - {None}
            for key, text in GUIDES[language].templates.items()
        }

    assert fields("en") == fields("zh")


@pytest.mark.parametrize(
    ("calls", "falling"),
    [([26, 22, 20, 1], True), ([22, 33, 14, 20, 37], False), ([9, 1], False), ([1, 2, 1, 0], False)],
)
def test_falling_effort(calls, falling):
    assert is_falling(calls) == falling


def test_a_chart_of_many_items_fits_its_width():
    assert chart([12] * 250 + [0] * 250, 4) == "▇▇▁▁"
