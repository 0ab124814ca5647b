"""All that is known of a session's own check, and what follows from it."""

import zlib
from typing import Literal, Self

from msgspec import Struct, field
from msgspec.json import encode

from dshsuite.contracts.check_status import CheckOutcome, CheckPhase, CheckStatus
from dshsuite.contracts.checks import CheckResult, WorkEvidence, WorkReview
from dshsuite.i18n import Phrase, phrase
from dshsuite.text import one_line
from dshsuite.weakening.evidence import Flag

Activity = Literal["running", "mending", "reviewing", "escalating"]
Judge = Literal["reviewer", "user"]

NOT_CHECKED = phrase("not checked yet")


class Rejection(Struct, frozen=True):
    """A reviewer's rejection. It stands until the work changes, so that no review is paid for twice."""

    checksum: int
    review: WorkReview

    @classmethod
    def of(cls, evidence: WorkEvidence, review: WorkReview) -> Self:
        return cls(zlib.crc32(encode((evidence.diff, evidence.flags))), review)


class Effort(Struct):
    """What has been tried since the user's latest message."""

    runs: int = 0
    rounds: int = 0
    has_escalated: bool = False
    rejection: Rejection | None = None
    hindrance: Phrase | None = None
    """Why there was no review, or no strong attempt."""
    blocked: str | None = None
    """The model's reason for giving up."""


class CheckRecord(Struct):
    """Its times are marks of `MarkFiles`."""

    command: str | None = None
    accepted_at: float = 0
    """Changes before this have passed, and are not judged again."""
    failed_at: float | None = None
    """Of the first failure since then."""
    ran_at: float = 0
    is_due: bool = False
    """A turn has begun that has not ended with a look at its changes."""
    activity: Activity | None = None
    effort: Effort = field(default_factory=Effort)

    outcome: CheckOutcome | None = None
    result: CheckResult | None = None
    output_before: str = ""
    """That of the first failure, or else of the last pass."""
    gap: Phrase | None = None
    flags: tuple[Flag, ...] = ()
    review: WorkReview | None = None
    decided_by: Judge | None = None
    """Who accepted or rejected the flags."""
    refused: tuple[Flag, ...] = ()
    """Flags that the user has rejected. No reviewer may accept them."""
    report: str = ""
    """That of the strong attempt, until the session's own model has been told."""

    def forget_pass(self) -> None:
        """Drop the result if it is a pass. Later changes are judged from there."""
        if self.outcome == "passed" and self.result:
            self.accepted_at, self.failed_at, self.output_before = self.ran_at, None, self.result.output
            self.outcome = self.result = self.gap = self.review = self.decided_by = None
            self.flags = self.refused = ()

    def join_turn(self) -> None:
        """Take up a turn that another engine began. If its record was lost, no change counts as seen."""
        if not self.is_due and self.outcome is None:
            self.ran_at = self.accepted_at

    def start_run(self) -> None:
        self.forget_pass()
        self.activity = "running"
        self.effort.runs += 1
        self.effort.hindrance = None

    def take_run(self, result: CheckResult, evidence: WorkEvidence, at: float) -> None:
        self.result, self.flags, self.gap, self.ran_at = result, evidence.flags, evidence.gap, at
        self.review = self.decided_by = None
        if result.outcome == "passed":
            self.outcome = "flagged" if self.flags else "passed"
        else:
            self.outcome = "failed"
        if result.outcome == "failed" and self.failed_at is None:
            self.failed_at, self.output_before = at, result.output
        if any(flag in self.refused for flag in self.flags):
            self.decided_by = "user"

    def decide(self, judge: Judge, *, accepts: bool) -> None:
        self.decided_by, self.outcome = judge, "passed" if accepts else "flagged"
        if judge == "user" and not accepts:
            self.refused = self.flags

    def rejection_of(self, evidence: WorkEvidence) -> WorkReview | None:
        """Return the review that has rejected this very work, if there is one."""
        known = self.effort.rejection
        return known.review if known and known == Rejection.of(evidence, known.review) else None

    def for_command(self, command: str | None) -> "CheckRecord":
        """Return the record for another command, by which all work that has not passed is to be checked."""
        is_open = self.outcome in ("failed", "flagged")
        accepted_at = self.ran_at if self.outcome == "passed" else self.accepted_at
        is_due = command is not None and (self.is_due or is_open)
        return CheckRecord(
            command, accepted_at, ran_at=accepted_at if is_open else self.ran_at, is_due=is_due
        )

    @property
    def status(self) -> CheckStatus | None:
        """None while there has been nothing to check."""
        phase = self._phase
        if phase is None:
            return None
        outcome = None if self.outcome == "passed" and phase != "settled" else self.outcome
        return CheckStatus(phase, outcome, self._text(phase))

    @property
    def verdict(self) -> Phrase:
        """What the latest run came to."""
        if self.result is None:
            return NOT_CHECKED
        if self.outcome == "failed":
            return phrase("check failed ({how})", how=self.result.label)
        if self.outcome == "flagged":
            first = self.flags[0]
            reason = phrase("{path}: {reason}", path=one_line(first.path), reason=first.reason)
            return phrase("check flagged: {reason}", reason=reason if first.path else first.reason)
        if self.decided_by == "user":
            return phrase("check passed; you accepted its flags")
        if self.decided_by == "reviewer":
            return phrase("check passed; a reviewer accepted its flags")
        if self.gap:
            return phrase("check passed; changes without a checkpoint were only partly judged")
        return phrase("check passed")

    @property
    def _phase(self) -> CheckPhase | None:
        if self.activity:
            return self.activity
        if self.effort.blocked:
            return "blocked"
        if self.is_due:
            return "due"
        return "settled" if self.outcome else None

    def _text(self, phase: CheckPhase) -> Phrase:
        verdict = self.verdict
        return {
            "due": verdict if self.outcome in ("failed", "flagged") else NOT_CHECKED,
            "running": phrase("the check is running"),
            "mending": phrase("{verdict}; back with the model", verdict=verdict),
            "reviewing": phrase("{verdict}; a reviewer is reading", verdict=verdict),
            "escalating": phrase("{verdict}; the strong tier is trying", verdict=verdict),
            "blocked": phrase("blocked: {reason}", reason=self.effort.blocked),
            "settled": verdict,
        }[phase]
