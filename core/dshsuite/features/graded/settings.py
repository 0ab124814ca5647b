"""The `graded` section of the settings."""

from typing import Literal

from pydantic import Field

from dshsuite.config.section import Section


class GradedSettings(Section):
    redteam: Literal["independent", "self"] = "independent"
    """Whose pass opens a red-team gate: a fresh reviewer's or yours, or with `self` the model's own too."""
    review_rounds: int = Field(3, ge=1, le=20)
    """How often reviewers may reject the same work before the verdict is left to you."""
    check_timeout: float = Field(300, gt=0, le=600)
    """Seconds that a check may take."""
    try_checks: bool = True
    """Run each check once when you approve the plan, to show which ones pass before the work is done."""
    nudges: int = Field(2, ge=0, le=20)
    """How often a model that stops with items open is sent back before the run counts as stalled."""
    concept_limit: int = Field(3, ge=3, le=8)
    """How many concepts an item may hold before the model is told to split it."""
    verify_mode: Literal["auto", "self-redteam", "subagent"] = "auto"
    """A further way of checking that the model is asked to use on every item. It opens no gate."""
    language: Literal["auto", "en", "zh"] = "auto"
    """The language of the model's guides. `auto` follows the task."""
    self_start: bool = False
    """Let a model start a graded run by itself, which adds one tool to every session."""
