"""Deletes what dshsuite stores of a session once DSH's log of it is deleted."""
