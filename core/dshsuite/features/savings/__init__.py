"""Shorter tool results, and carry-over between sessions."""
