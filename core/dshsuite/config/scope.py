"""The project and session whose settings are read or written, and a change to them."""

from typing import Any

from msgspec import Struct


class Scope(Struct, frozen=True, cache_hash=True):
    """A read merges every layer that applies. A write goes to the narrowest layer named."""

    project: str | None = None
    session: str | None = None


DEFAULT = Scope()


class Change(Struct, frozen=True):
    """A saved edit. Setting `key` to `before` undoes it."""

    key: str
    scope: Scope
    before: Any
    after: Any
