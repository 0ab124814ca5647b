"""The `alerts` section of the settings."""

from typing import Literal

from dshsuite.config.section import Section


class AlertSettings(Section):
    waiting: bool = True
    """Alert when a session waits for you."""
    failed: bool = True
    """Alert when a turn fails, or its DSH dies."""
    finished: bool = True
    """Alert when a turn ends."""
    fallback: bool = True
    """Alert when a session moves to a fallback model."""
    budget: bool = True
    """Alert when a session reaches a budget or repeats itself."""
    bell: bool = True
    """Ring the terminal's bell."""
    title: bool = True
    """Count waiting and failed sessions in the terminal's title."""
    desktop: Literal["auto", "osc9", "osc99", "osc777", "off"] = "auto"
    """The escape sequence that makes your terminal show a desktop notification."""
