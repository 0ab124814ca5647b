"""The Settings view and its editor."""
