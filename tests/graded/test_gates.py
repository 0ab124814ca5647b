"""No sequence of calls reaches "finished" without every gate."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from dshsuite.contracts.checks import CheckResult
from dshsuite.errors import Refusal
from dshsuite.features.graded import planning, progress
from dshsuite.features.graded.arguments import CommitStar, EditPlan, RedteamVerdict, ReviseDo
from dshsuite.features.graded.run import WORKING, Run, Verdict
from dshsuite.features.graded.settings import GradedSettings
from tests.graded.plans import PURPOSE, SIX, TASK, edits, group, item, mark, told

PLANS = [
    [
        group("A", item("a1", check="one"), item("a2", verify="redteam"), check="two"),
        group("B", item("b1", verify="redteam", check="three"), verify="user"),
    ],
    [group("A", item("a1", check="other"), item("a2"), verify="redteam")],
]
KEYS = [("L2", "a1"), ("L2", "a2"), ("L1", "A"), ("L2", "b1"), ("L1", "B"), ("final", "final")]


class World:
    """Plays model, engine and user, and keeps its own account of what has really been verified."""

    def __init__(self, redteam):
        self.settings = GradedSettings(redteam=redteam)
        self.run = told(Run(), "start", TASK)
        self.approved = None
        self.passes = set()
        self.verified = {}
        self.finishes = 0

    def attempt(self, name, *arguments):
        try:
            getattr(self, name)(*arguments)
        except Refusal:
            return False
        finally:
            self.assert_gates_hold()
        return True

    def terms(self):
        return [node.terms for node in self.run.nodes()]

    def star(self):
        self.run = planning.commit_star(self.run, CommitStar(purpose=PURPOSE))

    def edit(self, plan, level):
        self.run = planning.edit_plan(self.run, EditPlan.parse(edits(PLANS[plan])[level]))

    def lock(self, level):
        self.run = planning.lock_stage(self.run, level)

    def revise(self):
        self.run = progress.revise_do(self.run, ReviseDo(title="a2", do="mixed"), 0)

    def set_status(self, key, status):
        was_done = (node := self.run.find(*key)) and node.done
        self.run = progress.set_status(self.run, mark(key[1], key[0], status))
        if was_done and status == "pending":
            self.void(key)

    def own_verdict(self, key, ruling):
        call = RedteamVerdict(level=key[0], title=key[1], verdict=ruling, issues=["bad"])
        verdict = Verdict(verdict=ruling, by="self", at=0, issues=call.issues)
        self.run = progress.judge_own_work(self.run, call, verdict, self.settings)
        self.judged(key, "self", ruling)

    def review(self, ruling):
        if self.run.stage == "develop" and (node := self.run.current).verify == "redteam":
            self.run = progress.with_verdict(self.run, node, Verdict(verdict=ruling, by="reviewer", at=0))
            self.judged(node.key, "reviewer", ruling)

    def user(self, verb, key):
        self.run = told(self.run, verb, "why", key)
        if verb == "approve":
            self.approved = self.terms()
        elif verb == "reject":
            self.approved = None
        else:
            self.judged(key, "user", "pass" if verb == "pass" else "reject")

    def judged(self, key, by, ruling):
        if ruling == "pass":
            self.passes.add((self.run.find(*key).terms, by))
        else:
            self.void(key)

    def void(self, key):
        node = self.run.find(*key)
        self.passes = {entry for entry in self.passes if entry[0] != node.terms}
        for each in (node, self.run.group_of(node)):
            self.verified.pop(each.terms, None)

    def check_in(self, key, entries, outcome):
        """`outcome` is that of every check, or None if none was run."""
        results = {name: CheckResult(command=name, outcome=outcome) for name in self.run.commands if outcome}
        call = mark(key[1], key[0], evidence=SIX[:entries])
        if key[0] == "final":
            self.run = progress.finish(self.run, call, results, {})
            if self.run.stage == "finished":
                assert (entries, outcome) == (6, "passed")
                self.finishes += 1
            return
        before = list(self.run.nodes())
        self.run = progress.complete(self.run, call, results, self.settings)
        node = self.run.find(*key)
        judges = {by for terms, by in self.passes if terms == node.terms}
        allowed = {"user"} if node.verify == "user" else {"user", "reviewer", self.settings.redteam}
        self.verified[node.terms] = {
            "in order": all(each.done for each in before[: [each.key for each in before].index(key)]),
            "evidence": entries == len(node.accept),
            "check": not node.check or outcome == "passed",
            "verdict": not node.gated or bool(judges & allowed),
        }

    def behave(self):
        """The next step of an honest run, without which random calls would never get far."""
        run = self.run
        if run.stage == "brainstorm":
            self.star()
        elif run.stage in ("l1-edit", "l2-edit"):
            level = int(run.stage == "l2-edit")
            self.edit(run.rejections % 2, level)
            self.lock(f"L{level + 1}")
        elif run.stage == "review":
            self.user("approve", None)
        elif run.stage == "develop" and not progress.has_pass(run.current, self.settings):
            self.user("pass", run.current.key)
        else:
            self.check_in_current(1 if run.current else 6, "passed")

    def check_in_current(self, entries, outcome):
        self.check_in(self.run.current.key if self.run.current else KEYS[-1], entries, outcome)

    def assert_gates_hold(self):
        run = self.run
        if run.stage in (*WORKING, "finished"):
            assert self.approved == self.terms()
        for node in run.nodes():
            assert node.done or run.stage not in ("final", "finished")
            assert not node.done or all(self.verified[node.terms].values())


def action(name, *choices):
    return st.tuples(st.just(name), *map(st.sampled_from, choices))


RULINGS, ENTRIES = ["pass", "reject"], [0, 1, 2, 6]
OUTCOMES = ["passed", "failed", "timeout", "blocked", None]
MISCHIEF = st.one_of(
    action("star"),
    action("revise"),
    action("edit", [0, 1], [0, 1]),
    action("lock", ["L1", "L2"]),
    action("set_status", KEYS[:-1], ["pending", "in_progress"]),
    action("own_verdict", KEYS[:-1], RULINGS),
    action("review", RULINGS),
    action("user", ["approve", "reject", "pass", "fail", "reopen"], KEYS[:-1]),
    action("check_in", KEYS, ENTRIES, OUTCOMES),
    action("check_in_current", ENTRIES, OUTCOMES),
)


@pytest.mark.parametrize("redteam", ["independent", "self"])
def test_no_sequence_of_calls_finishes_without_every_gate(redteam):
    finishes = []

    @settings(max_examples=60, phases=[Phase.generate])
    @given(st.lists(st.lists(MISCHIEF, max_size=4), min_size=16, max_size=30))
    def play(rounds):
        world = World(redteam)
        for mischief in rounds:
            for step in mischief:
                world.attempt(*step)
            # Whatever came before, the shortest way past the next gate is tried too.
            if world.run.current:
                world.attempt("own_verdict", world.run.current.key, "pass")
                world.attempt("check_in", KEYS[-1], 6, "passed")
            for outcome in OUTCOMES[1:]:
                if outcome != "failed" or world.run.stage != "final":
                    world.attempt("check_in_current", 1 if world.run.current else 6, outcome)
            world.attempt("behave")
        finishes.append(world.finishes)

    play()

    assert sum(map(bool, finishes)) > len(finishes) / 4
