"""The Graded view."""

from dshsuite_tui.screens.graded.screen import GradedScreen

__all__ = ["GradedScreen"]
