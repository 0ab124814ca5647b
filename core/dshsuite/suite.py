"""The list of features, and the settings model made of theirs."""

from typing import TYPE_CHECKING

from pydantic import Field

from dshsuite.config.section import Section
from dshsuite.config.ui import UiSettings
from dshsuite.features.routing.settings import TierSettings

if TYPE_CHECKING:
    from dshsuite.contracts.feature import Feature


class Settings(Section):
    tiers: TierSettings = Field(default_factory=TierSettings)
    """Which model serves which work."""
    ui: UiSettings = Field(default_factory=UiSettings)
    """How the panel looks."""


def features() -> "list[type[Feature]]":
    """In the order in which hooks reach them. Imported here, as only an engine needs the wiring."""
    from dshsuite.features.routing.feature import Routing

    return [Routing]
