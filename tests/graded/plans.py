"""Plans, and the calls that make them, for scripted models and for the rules alike."""

from dshsuite.client import HomeControl
from dshsuite.contracts.checks import CheckResult
from dshsuite.demo.script import Say, call
from dshsuite.features.graded import planning, progress
from dshsuite.features.graded.api import stored_audit
from dshsuite.features.graded.arguments import CommitStar, EditPlan, MarkTask
from dshsuite.features.graded.decisions import decide
from dshsuite.features.graded.orders import GradedOrder
from dshsuite.features.graded.run import Run
from dshsuite.features.graded.settings import GradedSettings

TASK = "Write the greeting files"
PURPOSE = "Visitors are greeted in their own language"
SIX = [f"point {number} holds" for number in range(6)]
DEFAULTS = GradedSettings()


def item(title, **terms):
    return {"title": title, "spec": f"Make {title}", "accept": [f"{title} works"]} | {
        "do": "self",
        "verify": "self",
        **terms,
    }


def group(title, *items, **terms):
    return {"title": title, "spec": f"All of {title}", "accept": [f"{title} fits"], **terms}, list(items)


def edits(groups):
    return (
        {"level": "L1", "items": [terms for terms, _items in groups]},
        {"level": "L2", "groups": [{"title": terms["title"], "items": items} for terms, items in groups]},
    )


def planning_lines(*groups):
    """What a model says from the quiz to the review."""
    first, second = edits(groups)
    return [
        call("commit_star", purpose=PURPOSE, requirements=["plain text"]),
        call("edit_plan", **first),
        call("lock_stage", level="L1"),
        call("edit_plan", **second),
        call("lock_stage", level="L2"),
        Say("Here is the plan."),
    ]


def check_in(title, level="L2", evidence=("seen",)):
    return call("mark_task", level=level, title=title, status="completed", evidence=list(evidence))


def in_review(web, *groups, preset="standard", cwd=None):
    """A session of the real DSH whose plan awaits approval."""
    session = web.create(cwd, preset)
    web.sandbox.model.script(*planning_lines(*groups), session=session)
    web.run(session, f"/graded {TASK}")
    return session


def order(web, session, line, *lines):
    """Give a command, and wait for the turn in which the model says `lines`."""
    web.sandbox.model.script(*lines, session=session)
    answer = web.command(session, f"/graded {line}")
    web.wait(session)
    return answer


def audit(web, session):
    return stored_audit(HomeControl(web.sandbox.home), session)


def told(run, verb, text="", node=None):
    return decide(run, GradedOrder(verb, text, node), 0)


def replanned(run, *groups):
    for edit in edits(groups):
        run = planning.lock_stage(planning.edit_plan(run, EditPlan.parse(edit)), edit["level"])
    return run


def locked(*groups):
    return replanned(planning.commit_star(told(Run(), "start", TASK), CommitStar(purpose=PURPOSE)), *groups)


def approved(*groups):
    return told(locked(*groups), "approve")


def mark(title, level="L2", status="completed", evidence=("seen",)):
    return MarkTask(level=level, title=title, status=status, evidence=evidence)


def passing(run):
    return {command: CheckResult(command=command, outcome="passed", exit_code=0) for command in run.commands}


def advanced(run, steps=1, settings=DEFAULTS):
    for _step in range(steps):
        level, title = run.current.key
        run = progress.complete(run, mark(title, level), passing(run), settings)
    return run
