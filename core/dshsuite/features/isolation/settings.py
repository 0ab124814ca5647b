"""The `isolation` section of the settings."""

from pathlib import PureWindowsPath

from pydantic import Field, field_validator

from dshsuite.config.section import Section
from dshsuite.i18n import _


class IsolationSettings(Section):
    bring: tuple[str, ...] = ()
    """Ignored files and folders that a copy gets too, such as `.env`. They may hold `*` and `**`."""
    setup: str | None = None
    """A command that DSH runs in each new copy before the task, such as `npm ci`."""
    setup_timeout: float = Field(default=600, gt=0, le=86_400)
    """Seconds after which that command is stopped."""
    files: int = Field(default=200_000, ge=1)
    """A project with more files, not counting those in ignored folders, is not copied."""
    megabytes: float = Field(default=4_000, gt=0)
    """Nor is one whose files are larger than this together."""
    keep_days: float = Field(default=7, ge=0)
    """Days after which a copy is removed, if it holds no unmerged work and its session is closed."""

    @field_validator("bring")
    @classmethod
    def _stay_inside(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for path in map(PureWindowsPath, patterns):
            if path.anchor or ".." in path.parts or not path.parts:
                raise ValueError(_("should be paths within the project, such as .env"))
        return patterns
