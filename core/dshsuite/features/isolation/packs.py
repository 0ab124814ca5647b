"""A new copy's contents, compressed many at a time on another core.

Stored one by one, as checkpoints store them, they would take as long as the copying itself.
"""

from concurrent.futures import Executor, Future
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import zstandard

from dshsuite.trees.disk import digest_of
from dshsuite.trees.versions import MEBIBYTE

PACK_BYTES = MEBIBYTE
PACKS_AHEAD = 4


class PackedPlace(NamedTuple):
    digest: bytes
    offset: int
    length: int
    """This and `offset` are those of the pack in its file."""
    start: int
    """Of the content in the unpacked bytes."""


class ContentPacker:
    def __init__(self, file: BinaryIO, one_thread: Executor) -> None:
        self._file, self._thread = file, one_thread
        self._written: list[Future[list[PackedPlace]]] = []
        self._seen: set[bytes] = set()
        self._starts: dict[bytes, int] = {}
        self._pack = bytearray()

    def save(self, content: bytes) -> bytes:
        """Add the content, and return its digest."""
        digest = digest_of(content)
        if digest not in self._seen:
            self._seen.add(digest)
            self._starts[digest] = len(self._pack)
            self._pack += content
            if len(self._pack) >= PACK_BYTES:
                self._hand_over()
        return digest

    def finish(self) -> list[PackedPlace]:
        self._hand_over()
        return sorted(place for pack in self._written for place in pack.result())

    def _hand_over(self) -> None:
        if len(self._written) >= PACKS_AHEAD:
            self._written[-PACKS_AHEAD].result()
        self._written.append(self._thread.submit(self._write, self._pack, self._starts))
        self._pack, self._starts = bytearray(), {}

    def _write(self, pack: bytearray, starts: dict[bytes, int]) -> list[PackedPlace]:
        offset, length = self._file.tell(), self._file.write(zstandard.compress(pack, level=-1))
        return [PackedPlace(digest, offset, length, start) for digest, start in starts.items()]


def read_packed(path: Path, place: PackedPlace, size: int) -> bytes | None:
    """Return None if the content is missing or damaged."""
    content = b""
    with suppress(OSError, zstandard.ZstdError), path.open("rb") as file:
        file.seek(place.offset)
        content = zstandard.decompress(file.read(place.length))[place.start : place.start + size]
    return content if digest_of(content) == place.digest else None
