"""The messages between graded runs and their JavaScript bridge."""

from typing import Any, Literal

from dshsuite.contracts.messages import Hook
from dshsuite.contracts.step import Note


class MessageQueued(Hook[None], frozen=True):
    """The user has just written a message. A later step takes it in."""

    id: str


class GuidesAfterCompaction(Hook[list[Note]], frozen=True):
    """DSH has compacted after the step was planned. Returns the notes that the step needs now."""


class AuditQuery(Hook[dict[str, Any]], frozen=True):
    """A request to the audit endpoint that DSH has authenticated. It concerns no agent."""

    view: Literal["state", "audit", "sessions"]
    sid: str | None = None
