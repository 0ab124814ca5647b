"""The `checkpoints` section of the settings."""

from pydantic import Field

from dshsuite.config.section import Section

MEGABYTE = 1_000_000


class CheckpointLimits(Section):
    shared = True

    megabytes: float = Field(default=2_000, ge=1)
    """The size of all checkpoints together. The oldest go first. One folder's files may take half of it."""
    files: int = Field(default=100_000, ge=1)
    """The most files of a folder, not counting those in ignored folders."""

    @property
    def store_bytes(self) -> int:
        return int(self.megabytes * MEGABYTE)

    @property
    def workspace_bytes(self) -> int:
        return self.store_bytes // 2


class CheckpointSettings(Section):
    enabled: bool = True
    """Save the files that agents change, so that you can see the changes and take them back."""
    limits: CheckpointLimits = Field(default_factory=CheckpointLimits)
    """How much is saved."""
