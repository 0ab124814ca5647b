"""The Reasoning view, and its pane on the Sessions view."""
