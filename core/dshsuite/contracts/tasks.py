"""A task for a new session, as plain data that the queue can store."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field


class NewTask(Struct, frozen=True, omit_defaults=True):
    """What a new session is to do, and how."""

    text: str
    cwd: str
    tier: str | None = None
    graded: bool = False
    budget: float | None = None
    check: str | None = None
    isolate: bool = False
    title: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Further overrides for the session, by dotted key."""
