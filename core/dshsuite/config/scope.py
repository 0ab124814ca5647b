"""Whose settings are meant."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scope:
    """Reading takes every layer that applies; writing goes to the narrowest one named."""

    project: str | None = None
    session: str | None = None


DEFAULT = Scope()
