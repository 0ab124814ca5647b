"""Isolated copies: a session works in its own copy of the project, which the user merges or discards."""
