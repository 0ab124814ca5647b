"""The Plugins view."""
