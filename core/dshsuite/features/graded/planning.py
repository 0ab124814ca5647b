"""The model's steps from the North Star to a locked plan. Each returns the new run or raises a refusal."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from dshsuite.features.graded.arguments import (
    MAX_GROUPS,
    MAX_ITEMS,
    CommitStar,
    EditPlan,
    GroupDraft,
    GroupItems,
    ItemDraft,
)
from dshsuite.features.graded.run import PLANNING, WORKING, Level, Node, PlanGroup, PlanItem, Run, Stage, Star
from dshsuite.features.graded.texts import quoted, refusal, reply

MIN_PURPOSE_CHARACTERS = 12


def commit_star(run: Run, star: CommitStar) -> Run:
    _require_stage(run, "commit_star", *PLANNING)
    if len(star.purpose) < MIN_PURPOSE_CHARACTERS:
        raise refusal(run, "short-purpose", least=MIN_PURPOSE_CHARACTERS)
    if run.task and run.task in star.purpose:
        raise refusal(run, "echoed-purpose")
    return replace(
        run,
        stage="l1-edit" if run.stage == "brainstorm" else run.stage,
        task=run.task or reply("self-started", purpose=star.purpose[:60]),
        mode=star.mode if star.mode and not run.mode_choices else run.mode,
        star=Star(**star.model_dump(exclude={"mode"}), aligned=True),
    )


def edit_plan(run: Run, edit: EditPlan) -> Run:
    _require_stage(run, f"edit_plan {edit.level}", "l1-edit" if edit.level == "L1" else "l2-edit")
    if edit.groups if edit.level == "L1" else edit.items:
        raise refusal(run, "wrong-list", level=edit.level, field="items" if edit.level == "L1" else "groups")
    groups = _with_groups(run, edit.items) if edit.level == "L1" else _with_items(run, edit.groups)
    edited = replace(run, groups=groups)
    _validate(edited, edit.level)
    return edited


def lock_stage(run: Run, level: Level) -> Run:
    if level == "L2" and run.stage == "review":
        return run
    _require_stage(run, f"lock_stage {level}", "l1-edit" if level == "L1" else "l2-edit")
    _validate(run, level)
    if level == "L2" and run.plan_digest == run.rejected_digest:
        raise refusal(run, "unchanged")
    return replace(run, stage="l2-edit" if level == "L1" else "review")


def _require_stage(run: Run, tool: str, *stages: Stage) -> None:
    if run.stage in WORKING:
        raise refusal(run, "plan-approved")
    if run.stage not in stages:
        raise refusal(run, "wrong-stage", tool=tool, stage=run.stage)


def _with_groups(run: Run, drafts: Sequence[GroupDraft]) -> tuple[PlanGroup, ...]:
    """Return the new groups. One with an old title keeps its items, and with the same terms its progress."""
    before = {group.title: group for group in run.groups}

    def revised(draft: GroupDraft) -> PlanGroup:
        new = PlanGroup(**draft.model_dump())
        old = before.get(new.title, new)
        return old if old.terms == new.terms else replace(new, items=old.items)

    return tuple(map(revised, drafts))


def _with_items(run: Run, breakdowns: Sequence[GroupItems]) -> tuple[PlanGroup, ...]:
    if sorted(each.title for each in breakdowns) != sorted(group.title for group in run.groups):
        raise refusal(run, "other-groups", titles=", ".join(quoted(group.title) for group in run.groups))
    given = {each.title: each for each in breakdowns}
    before = {item.title: item for item in run.items}

    def revised(draft: ItemDraft) -> PlanItem:
        new = PlanItem(**draft.model_dump(exclude_none=True))
        old = before.get(new.title, new)
        return replace(old, do=new.do, concepts=new.concepts) if old.terms == new.terms else new

    def filled(group: PlanGroup) -> PlanGroup:
        for field in ("spec", "accept", "verify", "check"):
            if getattr(given[group.title], field) not in (None, getattr(group, field)):
                raise refusal(run, "locked-terms", field=field, title=quoted(group.title))
        items = tuple(map(revised, given[group.title].items))
        return group if items == group.items else replace(group.without_progress(), items=items)

    return tuple(map(filled, run.groups))


def _validate(run: Run, level: Level) -> None:
    if not run.groups:
        raise refusal(run, "no-groups")
    if level == "L1":
        _validate_nodes(run, run.groups, MAX_GROUPS, "groups")
        return
    _validate_nodes(run, run.items, MAX_ITEMS, "items")
    for group in run.groups:
        if not group.items:
            raise refusal(run, "no-items", title=quoted(group.title))


def _validate_nodes(run: Run, nodes: Sequence[Node], limit: int, what: str) -> None:
    if len(nodes) > limit:
        raise refusal(run, "too-many", limit=limit, what=what, count=len(nodes))
    uses = Counter(node.title for node in nodes)
    for node in nodes:
        faults = {
            "bad-title": len(node.title.splitlines()) != 1,
            "repeated-title": uses[node.title] > 1,
            "no-spec": not node.spec,
            "no-criteria": not node.accept,
        }
        for fault, found in faults.items():
            if found:
                raise refusal(run, fault, title=quoted(node.title))
