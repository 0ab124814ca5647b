"""The lines of a log. An event's data stays undecoded until someone wants it."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from dshsuite.logs.frames import DamagedLog

NEWEST_VERSION = 4
MALFORMED = (
    DamagedLog,
    msgspec.DecodeError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RecursionError,
)
"""What reading an event raises if it does not have the expected shape."""

Milliseconds = Annotated[float, Meta(ge=0, le=1e13)]
Count = Annotated[int, Meta(ge=0, le=10**12)]


class Header(Struct, frozen=True, rename="camel", gc=False):
    id: str
    version: Count = 0
    created_at: Milliseconds = 0
    cwd: str | None = None
    parent_session: str | None = None
    origin: str | None = None
    is_seeded: bool = False
    seed_length: Count = 0
    delegation_depth: Count | None = 0

    @property
    def parent(self) -> str | None:
        """The session that started this subagent. A user's fork names a session too, but is a root."""
        return self.parent_session if self.origin == "subagent" or self.delegation_depth else None


class Event(Struct, rename="camel", gc=False):
    type: str
    seq: Count | None = None
    """Absent from the packed rows of versions 0 and 1."""
    time: Milliseconds = 0
    data: Raw = Raw(b"{}")
    surface_op: str | dict[str, Any] | None = None

    def read(self) -> Any:
        try:
            return msgspec.json.decode(self.data)
        except RecursionError as error:
            raise ValueError(str(error)) from None


_decode_event = msgspec.json.Decoder(Event).decode


def parse_header(line: bytes) -> Header:
    try:
        return msgspec.json.decode(_well_formed(line), type=Header)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise DamagedLog(str(error)) from None


def parse_events(batch: bytes) -> Iterator[Event]:
    return (parse_event(line) for line in batch.split(b"\n") if line.strip())


def parse_event(line: bytes) -> Event:
    try:
        try:
            return _decode_event(line)
        except msgspec.DecodeError:
            return _decode_event(_well_formed(line))
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise DamagedLog(str(error)) from None


def tool_result_of(message: dict[str, Any]) -> dict[str, Any]:
    """Return the result in a `tool/result` message. Before version 4 it was wrapped in a block."""
    blocks: list[dict[str, Any]] = message["content"]
    return blocks[0] if blocks and blocks[0]["type"] == "tool-result" else message


def parse_arguments(logged: object) -> dict[str, Any]:
    """Return a logged tool call's arguments; empty unless the model sent a JSON object."""
    try:
        arguments = json.loads(logged) if isinstance(logged, str) else logged
    except ValueError:
        return {}
    return arguments if isinstance(arguments, dict) else {}


def _well_formed(line: bytes) -> bytes:
    """Replace half characters, which DSH logs when it cuts text inside an emoji, and msgspec refuses."""
    return json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace")
