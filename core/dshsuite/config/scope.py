"""Whose settings are meant."""

from msgspec import Struct


class Scope(Struct, frozen=True, cache_hash=True):
    """Reading takes every layer that applies; writing goes to the narrowest one named."""

    project: str | None = None
    session: str | None = None


DEFAULT = Scope()
