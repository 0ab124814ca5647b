"""Remembers which sessions have news that the user has not read."""
