"""The Savings view."""

from dshsuite_tui.screens.savings.screen import SavingsScreen

__all__ = ["SavingsScreen"]
