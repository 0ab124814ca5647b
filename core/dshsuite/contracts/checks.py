"""What checks offer to other features: running a command, judging the work, a review and a fresh attempt."""

from collections.abc import Iterable
from typing import Literal

from dshsuite.contracts.check_status import CheckStatus
from dshsuite.contracts.messages import Hook, Record
from dshsuite.i18n import Phrase, phrase
from dshsuite.weakening.evidence import Flag

UNJUDGED = Flag("unjudged", phrase("The changes could not be judged."), lines=("",))
"""Stands in for the flags of a pass when `GatherEvidence` gets no answer."""


class CheckResult(Record, frozen=True, kw_only=True):
    """How a command ended."""

    command: str
    outcome: Literal["passed", "failed", "timeout", "blocked"]
    """`blocked`: DSH did not run it, as after a denial."""
    exit_code: int | None = None
    output: str = ""
    """The end of what it printed."""

    @property
    def label(self) -> Phrase:
        if self.outcome == "timeout":
            return phrase("timed out")
        if self.outcome == "blocked":
            return phrase("could not run")
        return phrase("exit {code}", code=self.exit_code)


class RunInShell(Hook[CheckResult], frozen=True):
    """Run a command in the session's folder through DSH's shell tool, under its sandbox and approvals."""

    waits = True
    refusable = True
    command: str
    timeout: float
    description: str = "Run the check"
    """What an approval calls it."""
    folder: str | None = None
    """Where to run it instead."""


def list_flags(flags: Iterable[Flag]) -> str:
    """Return the flags as a list for a model, each with the lines that raised it."""
    return "\n".join("\n    ".join([f"- {flag}", *flag.lines]) for flag in flags)


class WorkEvidence(Record, frozen=True):
    """What was changed, and what the check made of it."""

    diff: str = ""
    result: CheckResult | None = None
    output_before: str = ""
    flags: tuple[Flag, ...] = ()
    """Signs that the check was weakened. Only a check that passed has any."""
    gap: Phrase | None = None
    """Why changes may be missing, and so have not been judged."""


class GatherEvidence(Hook[WorkEvidence], frozen=True):
    """Collect the session's changes since a mark of `MarkFiles`, and judge whether they weaken the check."""

    waits = True
    since: float
    result: CheckResult | None = None
    output_before: str = ""
    """The check's output before the changes, if it is known."""


class WorkReview(Record, frozen=True):
    verdict: Literal["pass", "reject"]
    issues: tuple[str, ...] = ()
    model: str | None = None


class ReviewWork(Hook[WorkReview], frozen=True):
    """Get the verdict of a new strong-tier subagent that can only read. With no verdict, it is a `Refusal`.

    The reviewer sees the user's own words, the brief and the evidence, and nothing else of the session.
    """

    waits = True
    refusable = True
    label: str
    evidence: WorkEvidence
    brief: str = ""
    persona: str | None = None


class AttemptAfresh(Hook[str], frozen=True):
    """Let a new strong-tier subagent try to mend the work, and return its report.

    It sees the user's own words, the brief and the evidence. Where `WhyNotStrong` has a reason, or the
    subagent does not finish, it is a `Refusal`. The asker runs the check again, and asks only once.
    """

    waits = True
    refusable = True
    label: str
    evidence: WorkEvidence
    brief: str = ""


class CheckPolicy(Record, frozen=True):
    """The `checks` settings that hold for every check. By default, all is left to the user."""

    rounds: int = 0
    escalate: bool = False
    flags: Literal["reviewer", "user"] = "user"


class CurrentPolicy(Hook[CheckPolicy], frozen=True):
    """How are failed and flagged checks to be handled in this session?"""


class HasOwnChecks(Hook[bool], frozen=True):
    """Is another feature leading the session through its own checks, so that `checks.command` must wait?"""


class CurrentCheck(Hook[CheckStatus], frozen=True):
    """Where does the check of the agent's root session stand? None if none has been due."""


class IsChecking(Hook[bool], frozen=True):
    """Is the session's check running or under review? The user can start one outside any turn."""
