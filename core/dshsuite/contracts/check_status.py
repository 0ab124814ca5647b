"""Where a session's own check stands. It is apart from `checks`, so that listing sessions imports little."""

from typing import Literal

from msgspec import Struct

from dshsuite.i18n import Phrase, _

CheckOutcome = Literal["passed", "failed", "flagged"]
CheckPhase = Literal["due", "running", "mending", "reviewing", "escalating", "settled", "blocked"]
"""`due`: files have changed since it ran. `mending`: the model was sent back. `blocked`: it gave up."""


class CheckStatus(Struct, frozen=True):
    phase: CheckPhase
    outcome: CheckOutcome | None
    """Of the latest run. A pass no longer counts once files change, and an accepted flag is a pass."""
    text: Phrase
    """One line, such as "check failed (exit 1); back with the model"."""

    @property
    def is_success(self) -> bool:
        return self.phase == "settled" and self.outcome == "passed"

    @property
    def needs_user(self) -> bool:
        """Whether it has ended badly, and nothing more will be tried."""
        return self.phase in ("settled", "blocked") and not self.is_success

    @property
    def word(self) -> str:
        if self.phase == "blocked":
            return _("blocked")
        return {"passed": _("passed"), "failed": _("failed"), "flagged": _("flagged"), None: _("due")}[
            self.outcome
        ]
