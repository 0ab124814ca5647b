"""The Tiers view."""

from dshsuite_tui.screens.tiers.screen import TiersScreen

__all__ = ["TiersScreen"]
