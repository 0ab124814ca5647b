"""The state of a graded run. It is immutable, so a refused step cannot have changed it."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import ClassVar, Literal, Self, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import fields, replace

from dshsuite.weakening.evidence import Flag

Stage = Literal["off", "brainstorm", "l1-edit", "l2-edit", "review", "develop", "final", "finished"]
Mode = Literal["correct", "experience", "research"]
Level = Literal["L1", "L2"]
Status = Literal["pending", "in_progress", "completed"]
DoMethod = Literal["self", "subagent", "workflow", "daemon", "mixed"]
Judge = Literal["reviewer", "user", "self"]
PassOrReject = Literal["pass", "reject"]
Proof = Literal["checked", "reviewed", "flagged", "claimed"]

PLANNING: tuple[Stage, ...] = ("brainstorm", "l1-edit", "l2-edit", "review")
WORKING: tuple[Stage, ...] = ("develop", "final")
FINAL_CRITERIA = 6
_TERMS = ("title", "spec", "accept", "verify", "check")
TOOLS = ("commit_star", "edit_plan", "lock_stage", "mark_task", "redteam_verdict", "revise_do")


class CamelStruct(Struct, frozen=True, kw_only=True, rename="camel"):
    """Base class of the stored state, whose JSON keys are in camelCase."""


class Star(CamelStruct, frozen=True, kw_only=True):
    """The North Star: the purpose that the user and the model have agreed on."""

    purpose: str = ""
    requirements: tuple[str, ...] = ()
    non_goals: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    aligned: bool = False


class Verdict(CamelStruct, frozen=True, kw_only=True):
    verdict: PassOrReject
    by: Judge
    at: int
    """Milliseconds since the epoch."""
    issues: tuple[str, ...] = ()
    model: str | None = None
    """The model that judged, unless the user did."""


class DoChange(CamelStruct, frozen=True, kw_only=True):
    at: int
    before: DoMethod = msgspec.field(name="from")
    to: DoMethod


class Node(CamelStruct, frozen=True, kw_only=True):
    """Base class of groups and items: the terms that the user approves, and the progress made."""

    level: ClassVar[Level]

    title: str
    spec: str
    accept: tuple[str, ...]
    verify: str = "self"
    check: str = ""

    status: Status = "pending"
    evidence: tuple[str, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    passed_by: Judge | None = None
    """Who has passed it. A reject or a reopening clears this."""
    reopenings: int = 0
    remarks: tuple[str, ...] = ()
    """Why it was last sent back."""
    flags: tuple[Flag, ...] = ()
    """Signs that its check was weakened. With any, it needs a reviewer's pass or the user's."""
    is_referred: bool = False
    """Whether its flags are left to the user."""
    strong_attempts: int = 0

    @property
    def key(self) -> tuple[Level, str]:
        return self.level, self.title

    @property
    def done(self) -> bool:
        return self.status == "completed"

    @property
    def gated(self) -> bool:
        return self.verify in ("redteam", "user") or bool(self.flags)

    @property
    def proof(self) -> Proof | None:
        """What speaks for the work besides the model's own word. Of open work, only a flag is known."""
        if self.flags:
            return "flagged"
        if not self.done:
            return None
        if self.passed_by in ("reviewer", "user"):
            return "reviewed"
        return "checked" if self.check else "claimed"

    @property
    def terms(self) -> tuple[object, ...]:
        return self.title, self.spec, self.accept, self.verify, self.check

    def without_progress(self) -> Self:
        progress = {field.name: field.default for field in fields(Node) if field.name not in _TERMS}
        return replace(self, **progress)


class PlanItem(Node, frozen=True, kw_only=True):
    level = "L2"

    do: DoMethod = "self"
    concepts: tuple[str, ...] = ()
    mode: Mode | Literal[""] = ""
    """Empty for the run's mode."""
    do_history: tuple[DoChange, ...] = ()

    @property
    def terms(self) -> tuple[object, ...]:
        return (*super().terms, self.mode)


class PlanGroup(Node, frozen=True, kw_only=True):
    level = "L1"

    items: tuple[PlanItem, ...] = ()

    @property
    def items_done(self) -> int:
        return sum(item.done for item in self.items)


class Run(CamelStruct, frozen=True, kw_only=True):
    stage: Stage = "off"
    task: str | None = None
    mode: Mode = "correct"
    star: Star = Star()
    groups: tuple[PlanGroup, ...] = ()
    final_evidence: tuple[str, ...] = ()

    mode_choices: int = 0
    """How often the user has set the mode. Once they have, the model cannot."""
    rejections: int = 0
    """How often the plan went back to the model."""
    feedback: str = ""
    rejected_digest: str = ""
    setbacks: int = 0
    """How often any work was sent back. Each time, the current guide is sent again."""
    started_at: float = 0
    """The mark from which changes to files belong to the run."""
    cleared_at: dict[str, float] = {}
    """For each check, the mark up to which the changes have been judged and accepted."""

    @property
    def is_live(self) -> bool:
        return self.stage not in ("off", "finished")

    @property
    def locks(self) -> tuple[Level, ...]:
        if self.stage in ("off", "brainstorm", "l1-edit"):
            return ()
        return ("L1",) if self.stage == "l2-edit" else ("L1", "L2")

    @property
    def items(self) -> list[PlanItem]:
        return [item for group in self.groups for item in group.items]

    @property
    def items_done(self) -> int:
        return sum(group.items_done for group in self.groups)

    def nodes(self) -> Iterator[PlanGroup | PlanItem]:
        """Yield groups and items in the order of work, which puts a group after its items."""
        for group in self.groups:
            yield from group.items
            yield group

    @property
    def current(self) -> PlanGroup | PlanItem | None:
        """The only node that may be checked in."""
        return next((node for node in self.nodes() if not node.done), None)

    def find(self, level: str, title: str) -> PlanGroup | PlanItem | None:
        return next((node for node in self.nodes() if node.key == (level, title)), None)

    def group_of(self, node: Node) -> PlanGroup:
        return next(
            group for group in self.groups if any(node.key == each.key for each in (group, *group.items))
        )

    def with_node(self, node: PlanGroup | PlanItem) -> Self:
        """Return the run with `node` in place of the one that has its key."""
        group = self.group_of(node)
        if isinstance(node, PlanItem):
            node = replace(group, items=tuple(node if old.key == node.key else old for old in group.items))
        return replace(self, groups=tuple(node if old is group else old for old in self.groups))

    @property
    def commands(self) -> list[str]:
        """The distinct checks, in the order of work."""
        return list(dict.fromkeys(node.check for node in self.nodes() if node.check))

    @property
    def proofs(self) -> dict[Proof, int]:
        """How many items have each kind of proof. A kind that none has is left out."""
        counts = Counter(item.proof for item in self.items)
        return {proof: counts[proof] for proof in get_args(Proof) if counts[proof]}

    @property
    def unchecked_items(self) -> list[PlanItem]:
        return [item for item in self.items if not item.check]

    @property
    def plan_digest(self) -> str:
        """A hash of all that the user is asked to approve."""
        forms = [(item.do, item.concepts) for item in self.items]
        return _digest((self.star, self.mode, [node.terms for node in self.nodes()], forms))

    @property
    def fingerprint(self) -> str:
        return _digest(self)


def _digest(value: object) -> str:
    return hashlib.sha1(msgspec.json.encode(value), usedforsecurity=False).hexdigest()[:16]
