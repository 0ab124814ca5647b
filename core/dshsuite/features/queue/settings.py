"""The `queue` section of the settings."""

from pydantic import Field

from dshsuite.config.section import Section


class QueueSettings(Section):
    limit: int = Field(3, ge=1)
    """How many tasks from the queue work at once. It counts only in `config.yaml` itself."""
    hold_at_peak: bool = False
    """Make no request while DeepSeek charges its peak price, and go on afterwards."""
    resumes: int = Field(3, ge=0)
    """How often in a row a session is resumed unasked after crashes of the background DSH."""
