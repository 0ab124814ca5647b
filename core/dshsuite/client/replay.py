"""The replay of past sessions, for the setup view."""

from dshsuite.features.savings.api import replay_home

__all__ = ["replay_home"]
