"""The `tiers` section of the settings."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from dshsuite.config.section import Section
from dshsuite.contracts.models import Tier
from dshsuite.features.routing.modes import Mode

Identifier = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\s\p{Cc}]+$")]
Effort = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]


class RouteSettings(Section):
    whole = True

    provider: Identifier | None = None
    """A provider id of DSH. Left out, the session's own DeepSeek provider."""
    model: Identifier
    """A model id of that provider."""
    effort: Effort | None = None
    """Reasoning effort. One that the model lacks becomes its next higher one."""


class TierSettings(Section):
    mode: Mode = "auto"
    """How sessions with no mode of their own are routed."""
    strong: RouteSettings = Field(
        default_factory=lambda: RouteSettings(model="deepseek-v4-pro", effort="max")
    )
    """The model that plans, advises and reviews."""
    cheap: RouteSettings = Field(default_factory=lambda: RouteSettings(model="deepseek-flash"))
    """The model that does the everyday work."""

    def of(self, tier: Tier) -> RouteSettings:
        return self.strong if tier == "strong" else self.cheap


class SubagentSettings(Section):
    pass
