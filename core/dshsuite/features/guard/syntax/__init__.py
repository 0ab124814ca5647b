"""Readers that walk a script as its shell would, and run nothing."""
