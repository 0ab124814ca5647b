"""Calls the user when a session needs them, whether or not a panel is open."""
