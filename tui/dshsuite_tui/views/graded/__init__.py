"""The Graded view, and its pane on the Sessions view."""
