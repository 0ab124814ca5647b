"""The guard's decisions, and a box in which to try a command."""

from textual.containers import Vertical


class GuardPane(Vertical):
    DEFAULT_CLASSES = "pane"

    def reload(self) -> None:
        """Show the decisions as they are now."""
