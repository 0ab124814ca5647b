"""A comparison and its runs, in one file. Only the process that holds its lock writes it."""

from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from dshsuite.errors import Refusal, UsageError
from dshsuite.home import Home
from dshsuite.home.files import read_json, write_json
from dshsuite.home.locks import is_held
from dshsuite.i18n import _

RunOutcome = Literal[
    "planned", "running", "solved", "flagged", "failed", "unchecked", "capped", "asked", "error", "stopped"
]
"""`capped`: it spent its share of the budget. `asked`: it needed the user. `stopped`: the user ended it."""


class Variant(Struct, frozen=True):
    name: str
    """As the user typed it."""
    settings: dict[str, Any]


class TrialRun(Struct):
    """The figures are those at the end of its turn, whatever the user does with the session later."""

    session: str
    variant: str
    outcome: RunOutcome = "planned"
    limit: float = 0
    cost: float | None = 0
    unpriced: int = 0
    seconds: float = 0
    requests: int = 0
    fell_back: bool = False
    """Whether another model stood in for one of its variant's."""
    problem: str | None = None
    """The error that ended it."""

    @property
    def counts(self) -> bool:
        """Whether it came to an end of its own."""
        return self.outcome not in ("planned", "running", "stopped")

    @property
    def is_evidence(self) -> bool:
        """Whether it shows what its variant can do, and not an outage or a wrong model name."""
        return self.counts and self.outcome != "error" and not self.fell_back


class Comparison(Struct):
    id: str
    task: str
    """Cut down to its title once no run is left to start."""
    project: str
    check: str
    budget: float
    currency: str
    parallel: int
    created_at: float
    variants: list[Variant]
    runs: list[TrialRun]
    """In the order in which they start: each variant in turn."""
    problem: str | None = None
    """Why it ended before all runs were made."""

    @property
    def spent(self) -> float:
        return sum(run.cost or 0 for run in self.runs)

    def runs_that_are(self, *outcomes: RunOutcome) -> list[TrialRun]:
        return [run for run in self.runs if run.outcome in outcomes]


def file_of(home: Home, id: str, kind: Literal["json", "lock", "stop"]) -> Path:
    return home.comparisons / f"{id}.{kind}"


def save(home: Home, comparison: Comparison) -> None:
    write_json(file_of(home, comparison.id, "json"), comparison)


def is_running(home: Home, comparison: Comparison) -> bool:
    return is_held(file_of(home, comparison.id, "lock"))


def all_comparisons(home: Home) -> list[Comparison]:
    """Return them newest first."""
    pattern = file_of(home, "*", "json")
    found = (read_json(file, Comparison) for file in pattern.parent.glob(pattern.name))
    return sorted(filter(None, found), key=lambda comparison: -comparison.created_at)


def find_comparison(home: Home, prefix: str | None) -> Comparison:
    """Return the one whose id starts so, or the newest."""
    found = [each for each in all_comparisons(home) if each.id.startswith((prefix or "").strip().lower())]
    if not found:
        raise Refusal(_("There is no such comparison. See dshsuite comparisons."))
    if prefix is not None and len(found) > 1:
        raise UsageError(_("{count} comparisons start with {prefix}.", count=len(found), prefix=prefix))
    return found[0]
