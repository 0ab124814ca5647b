"""The model of all settings: each feature's sections, then those that belong to no feature."""

from typing import Any

from pydantic import Field, create_model

from dshsuite.config.background import BackgroundSettings
from dshsuite.config.section import Section
from dshsuite.config.ui import UiSettings
from dshsuite.pricing.settings import PriceSettings
from dshsuite.suite import FEATURES


def _field(model: type[Section], summary: str) -> Any:
    return model, Field(default_factory=model, description=summary)


Settings = create_model(
    "Settings",
    __base__=Section,
    **{
        section.key: _field(entry.load("settings", section.model), section.summary)
        for entry in FEATURES
        for section in entry.sections
    },
    background=_field(BackgroundSettings, "The DSH that is started for your tasks when none is running."),
    prices=_field(PriceSettings, "Your own prices, where ours are missing or differ."),
    ui=_field(UiSettings, "How the panel looks."),
)
