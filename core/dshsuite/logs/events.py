"""The lines of a log. An event's data stays undecoded until someone wants it."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

from dshsuite.logs.frames import DamagedLog

NEWEST_VERSION = 4


class Header(Struct, frozen=True, rename="camel"):
    id: str
    version: int = 0
    created_at: float = 0
    cwd: str | None = None
    parent_session: str | None = None
    origin: str | None = None
    is_seeded: bool = False
    seed_length: int = 0


class Event(Struct, rename="camel"):
    type: str
    seq: int | None = None
    """Absent from the packed rows of versions 0 and 1."""
    time: float = 0
    data: Raw = Raw(b"{}")
    surface_op: str | dict[str, Any] | None = None

    def read(self) -> Any:
        return msgspec.json.decode(self.data)


_EVENT = msgspec.json.Decoder(Event)


def parse_header(line: bytes) -> Header:
    try:
        return msgspec.convert(json.loads(line), Header)
    except (ValueError, msgspec.ValidationError) as error:
        raise DamagedLog(str(error)) from None


def parse_events(batch: bytes) -> Iterator[Event]:
    for line in batch.split(b"\n"):
        if line.strip():
            try:
                yield _EVENT.decode(line)
            except msgspec.DecodeError:
                yield _mended(line)


def _mended(line: bytes) -> Event:
    """DSH logs text that it cut inside an emoji, which only `json` accepts."""
    try:
        return _EVENT.decode(json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace"))
    except (ValueError, msgspec.DecodeError) as error:
        raise DamagedLog(str(error)) from None
