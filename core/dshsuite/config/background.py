"""Settings of the background DSH."""

from pydantic import Field

from dshsuite.config.section import Section


class BackgroundSettings(Section):
    shared = True

    release_after: float = Field(3, ge=0)
    """Seconds after which it closes an idle session, so that another DSH can open it."""
    end_after: float = Field(15, ge=0)
    """Seconds without a session after which it ends."""
    end_after_with_panel: float = Field(300, ge=0)
    """The same while a panel is open, so that your next message need not wait for a start."""
