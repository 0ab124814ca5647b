"""DSH's providers. Tiers and the first run lead here."""

from dshsuite_tui.screens.providers.screen import ProvidersScreen

__all__ = ["ProvidersScreen"]
