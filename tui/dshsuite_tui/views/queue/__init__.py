"""The tasks that wait to start, and what waiting has saved."""
