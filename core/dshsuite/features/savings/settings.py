"""The `savings` section of the settings."""

from collections import Counter
from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator

from dshsuite.config.section import Section
from dshsuite.features.savings.rules.model import Pattern, Rule

Level = Literal["off", "safe", "max"]


class MemorySettings(Section):
    tools: Pattern = r"(mcp__)?memory__(search|open|read|list|query).*"
    """A regular expression for the whole names of the tools whose results are cut down."""
    max_items: PositiveInt = 2
    """How many entities, and observations of each, are kept."""
    max_chars: int = Field(default=500, ge=80)
    """How many characters are kept."""


class CarrySettings(Section):
    max_chars: int = Field(default=1_600, ge=200)
    """The most characters that a new session is given."""
    max_files: NonNegativeInt = 20
    """How many changed files are remembered."""
    max_messages: NonNegativeInt = 5
    """How many of your messages are remembered."""
    stale_after: NonNegativeFloat = 86_400
    """Seconds after which a session's state is no longer handed on."""
    interval: NonNegativeFloat = 600
    """Seconds before the same text is handed to another session."""
    summarise_every: NonNegativeInt = 0
    """Have the cheap tier summarise each so many of your messages. 0 never does."""
    handoff_dir: str = ""
    """A folder of your own handoff notes, absolute or within the workspace."""
    handoff_glob: str = "*.md"
    """Which files in that folder are notes."""
    handoff_prefer: tuple[str, ...] = ()
    """Among notes of one day, a name that holds one of these words wins."""


class SavingsSettings(Section):
    level: Level = "safe"
    """How far tool results are shortened. What `max` adds is untested on live models."""
    thin_numbers: bool = True
    """At `max`, number only every fiftieth line of a read."""
    dry_run: bool = False
    """Book what would be saved, and leave every result as it is."""
    min_saved_chars: NonNegativeInt = 120
    """Text is left out only if that saves this many characters."""
    min_saved_ratio: float = Field(default=0.15, ge=0, le=1)
    """The share of a result that a digest must save."""
    originals_mb: NonNegativeFloat = 100
    """The most megabytes of originals that are kept. One that a result names stays as long as its session."""
    rules: tuple[Rule, ...] = ()
    """Your own digests of tool results. The first rule that applies wins."""
    memory: MemorySettings = Field(default_factory=MemorySettings)
    """How results of memory tools are cut down at `max`."""
    carry_over: Literal["auto", "always", "off"] = "auto"
    """Tell a new session about the last one: `auto` if that was left unfinished or you ask to continue.
    Only `/carry` tells a session on another provider."""
    carry: CarrySettings = Field(default_factory=CarrySettings)
    """What is carried over, and how often."""

    @property
    def originals_bytes(self) -> float:
        return self.originals_mb * 1e6

    @field_validator("rules")
    @classmethod
    def _named_once(cls, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        for name, count in Counter(rule.id for rule in rules).items():
            if count > 1:
                raise ValueError(f"two rules have the id {name}")
        return rules
