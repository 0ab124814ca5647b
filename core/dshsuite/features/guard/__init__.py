"""Stops tool calls that are hard to undo."""
