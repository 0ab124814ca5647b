"""The user's own rules for tool results."""
