"""The parameters of the six tools."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from dshsuite.contracts.arguments import Arguments
from dshsuite.features.graded.run import DoMethod, Level, Mode, PassOrReject, Status

MAX_GROUPS = 100
MAX_ITEMS = 1_000
MAX_ENTRIES = 20
MAX_TITLE = 120
MAX_TEXT = 4_000

Title = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TITLE)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TEXT)]
Entries = Annotated[
    tuple[Text, ...],
    Field(max_length=MAX_ENTRIES),
    AfterValidator(lambda entries: tuple(filter(None, entries))),
]
GroupVerify = Literal["self", "subagent", "redteam", "user"]


class CommitStar(Arguments):
    purpose: Text
    requirements: Entries = ()
    non_goals: Entries = ()
    assumptions: Entries = ()
    mode: Mode | None = Field(None, description="As the user chose")


class GroupDraft(Arguments):
    title: Title
    spec: Text
    accept: Entries
    verify: GroupVerify = "self"
    check: Text = Field("", description="Shell command that must exit 0")


class ItemDraft(Arguments):
    title: Title
    spec: Text
    accept: Entries
    do: DoMethod
    verify: Literal["self", "subagent", "redteam", "dual", "workflow"]
    check: Text = Field("", description="Shell command that must exit 0")
    concepts: Entries = ()
    mode: Mode | None = None


class GroupItems(Arguments):
    """A locked group and its items. The group's own terms may be repeated, never changed."""

    title: Title
    items: tuple[ItemDraft, ...]
    spec: Text | None = None
    accept: Entries | None = None
    verify: GroupVerify | None = None
    check: Text | None = None


class EditPlan(Arguments):
    level: Level
    items: tuple[GroupDraft, ...] = Field((), description="L1: the groups")
    groups: tuple[GroupItems, ...] = Field((), description="L2: every group, with its items")


class LockStage(Arguments):
    level: Level


class MarkTask(Arguments):
    level: Literal["L1", "L2", "final"]
    title: Title
    status: Status
    evidence: Entries = Field((), description="To complete: what you observed, one entry per criterion")


class RedteamVerdict(Arguments):
    level: Level
    title: Title
    verdict: PassOrReject
    issues: Entries = ()


class ReviseDo(Arguments):
    title: Title
    do: DoMethod
