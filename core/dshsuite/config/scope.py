"""The project and session whose settings are read or written."""

from msgspec import Struct


class Scope(Struct, frozen=True, cache_hash=True):
    """A read merges every layer that applies. A write goes to the narrowest layer named."""

    project: str | None = None
    session: str | None = None


DEFAULT = Scope()
