"""Applies the user's orders to a run. Each function returns the new run or raises a refusal."""

from typing import cast, get_args

from msgspec.structs import replace

from dshsuite.errors import Refusal, UsageError
from dshsuite.features.graded.labels import stage_label
from dshsuite.features.graded.orders import GradedOrder, mode_in
from dshsuite.features.graded.progress import send_back, with_verdict, with_working_stage
from dshsuite.features.graded.run import WORKING, Mode, PlanGroup, PlanItem, Run, Verdict
from dshsuite.i18n import _

MAX_ORDER_CHARACTERS = 20_000


def decide(run: Run, order: GradedOrder, at: int) -> Run:
    if len(order.text) > MAX_ORDER_CHARACTERS:
        raise UsageError(
            _("That is over {limit:,} characters. Put the details in a file.", limit=MAX_ORDER_CHARACTERS)
        )
    match order.verb:
        case "start" | "replace":
            return replace(_start(run, order), started_at=at / 1000)
        case "off":
            return _stop(run)
        case "approve":
            return _approve(run, order.seen)
        case "reject":
            return _reject(run, order.text.strip())
        case "mode":
            return _choose_mode(run, order.text)
        case "reopen" | "revert":
            return _reopen(run, order)
        case "pass" | "fail":
            return _judge(run, order, at)
        case "status":
            return run


def forked(run: Run) -> Run:
    """Return the run for a fork: the same plan, without its approval or progress."""
    groups = tuple(
        replace(group.without_progress(), items=tuple(item.without_progress() for item in group.items))
        for group in run.groups
    )
    approved = run.stage in (*WORKING, "finished")
    stage = "review" if approved else run.stage
    return replace(run, stage=stage, groups=groups, final_evidence=(), cleared_at={})


def node_of_order(run: Run, order: GradedOrder) -> PlanGroup | PlanItem:
    if run.stage not in (*WORKING, "finished"):
        raise _wrong_stage(run, _("There is no approved plan"))
    named = order.node is not None or order.verb == "fail" or (order.verb == "pass" and not order.text)
    node = run.find(*order.node) if order.node else run.current
    if node is None or not named:
        raise Refusal(_("Name a group or an item by its title: /graded {verb} TITLE", verb=order.verb))
    return node


def _start(run: Run, order: GradedOrder) -> Run:
    if not order.text.strip():
        raise UsageError(_("The task is empty."))
    if run.is_live and order.verb != "replace":
        raise Refusal(
            _("A run is under way. To start another, first end it with /graded off; its plan is archived.")
        )
    # A choice that was made for the last task is only the default for this one.
    choices = run.mode_choices if run.stage == "off" else 0
    started = Run(stage="brainstorm", task=order.text.strip(), mode=run.mode, mode_choices=choices)
    tag = mode_in(order.text)
    return _choose_mode(started, tag.text) if tag else started


def _stop(run: Run) -> Run:
    if run.stage == "off":
        raise Refusal(_("No graded run is under way."))
    return Run(mode=run.mode)


def _approve(run: Run, seen: str | None) -> Run:
    if run.stage != "review":
        raise _wrong_stage(run, _("No plan awaits approval"))
    if seen not in (None, run.plan_digest):
        raise Refusal(_("The plan has changed since you saw it. Read it again."))
    return with_working_stage(run)


def _reject(run: Run, feedback: str) -> Run:
    """Send the plan back to the model, before or after its approval."""
    if run.stage not in ("l2-edit", "review", *WORKING):
        raise _wrong_stage(run, _("There is no locked plan to send back"))
    return replace(
        run,
        stage="l1-edit",
        feedback=feedback,
        rejected_digest=run.plan_digest,
        rejections=run.rejections + 1,
        setbacks=run.setbacks + 1,
    )


def _choose_mode(run: Run, mode: str) -> Run:
    if mode not in get_args(Mode):
        raise UsageError(_("Choose a mode: {modes}.", modes=", ".join(get_args(Mode))))
    if run.mode_choices and mode == run.mode:
        return run
    return replace(run, mode=cast(Mode, mode), mode_choices=run.mode_choices + 1)


def _reopen(run: Run, order: GradedOrder) -> Run:
    node = node_of_order(run, order)
    if order.verb == "revert":
        node = replace(node, flags=())  # They go with its changes.
    elif not node.done:
        raise Refusal(_("{title} is still open.", title=node.title))
    return send_back(run, node, _reasons(order))


def _judge(run: Run, order: GradedOrder, at: int) -> Run:
    node = node_of_order(run, order)
    if order.verb == "pass":
        return with_verdict(run, node, Verdict(verdict="pass", by="user", at=at))
    if not _reasons(order):
        raise UsageError(_("Say what is wrong: /graded fail TITLE: WHY"))
    return with_verdict(run, node, Verdict(verdict="reject", by="user", at=at, issues=_reasons(order)))


def _reasons(order: GradedOrder) -> tuple[str, ...]:
    return tuple(filter(None, [order.text.strip()]))


def _wrong_stage(run: Run, problem: str) -> Refusal:
    return Refusal(_("{problem}: the stage is {stage}.", problem=problem, stage=stage_label(run.stage)))
