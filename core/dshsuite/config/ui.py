"""Settings of the panel and the CLI."""

from typing import Literal

from pydantic import Field

from dshsuite.config.section import Section

Currency = Literal["USD", "CNY"]


class UiSettings(Section):
    shared = True

    theme: str = "dark"
    """dark, light, high-contrast, colour-blind, terminal, or the name of a file in `suite/themes`."""
    language: Literal["auto", "en", "zh"] = "auto"
    """The language of the panel and the CLI, from their next start. `auto` follows the locale."""
    currency: Currency = "USD"
    """The currency of costs and budgets. DeepSeek has a price list of its own for each."""
    ascii: bool = False
    """Draw borders and marks in ASCII, for terminals that give them two cells."""
    keys: dict[str, str] = Field(default_factory=dict)
    """Other keys for actions, by the ids that the help shows: `{mode.strong: "ctrl+s"}`."""
