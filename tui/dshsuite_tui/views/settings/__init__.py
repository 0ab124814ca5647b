"""The settings part of the panel."""
