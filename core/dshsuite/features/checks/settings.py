"""The `checks` section of the settings."""

from typing import Literal

from pydantic import Field, field_validator

from dshsuite.config.section import Section


class CheckSettings(Section):
    command: str | None = None
    """Runs when the model stops after changing more than prose. Usually set for a project."""
    always: bool = False
    """Whether it also runs after a message of yours that changed only prose, or nothing."""
    rounds: int = Field(3, ge=0, le=20)
    """How often a failure goes back to the model, for each message of yours."""
    timeout: float = Field(600, gt=0, le=86_400)
    """Seconds after which the command counts as failed."""
    escalate: bool = True
    """Whether the strong tier makes one fresh attempt when the rounds are spent."""
    flags: Literal["reviewer", "user"] = "reviewer"
    """Who decides on a pass that may have been got by weakening the check."""

    @field_validator("command")
    @classmethod
    def _blank_is_unset(cls, command: str | None) -> str | None:
        return (command or "").strip() or None
