"""The whole lines of a log that may still be growing."""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from zstandard import ZstdDecompressor, ZstdError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

CHUNK = 32_768
BLOCK = 1 << 20

_MAGIC = b"\x28\xb5\x2f\xfd"
_HEADER_LENGTHS = [
    5 + (0, 1, 2, 4)[flags & 3] + ((1, 2, 4, 8) if flags & 32 else (1, 3, 5, 9))[flags >> 6]
    for flags in range(256)
]
"""Of a zstd frame, by the byte after its magic number (RFC 8878, 3.1.1.1)."""
_LONGEST_START = max(_HEADER_LENGTHS) + 3


class DamagedLog(Exception):
    """The log cannot be read past this point. What came before holds."""


def read_batches(file: BinaryIO, offset: int, *, compressed: bool) -> Iterator[tuple[bytes, int]]:
    """Yield each batch with the offset just past it. An unfinished one is left for the next read."""
    file.seek(offset)
    return _frames(file, offset) if compressed else _lines(file, offset)


def whole_end(file: BinaryIO, offset: int, *, compressed: bool) -> int:
    """Where the last finished batch after `offset` ends, found without decoding any."""
    return _frames_end(file, offset) if compressed else _lines_end(file, offset)


def read_lines(file: BinaryIO, start: int, end: int, *, compressed: bool) -> Iterator[list[bytes]]:
    """The lines between two batch boundaries, about a megabyte at a time however large a batch is."""
    file.seek(start)
    source: io.RawIOBase = _Window(file, end - start)
    if compressed:
        source = ZstdDecompressor().stream_reader(source, BLOCK, read_across_frames=True)  # type: ignore[assignment]
    reader = io.BufferedReader(source, BLOCK)
    try:
        while lines := reader.readlines(BLOCK):
            yield lines
    except ZstdError as error:
        raise DamagedLog(str(error)) from None


class _Window(io.RawIOBase):
    """The next `length` bytes of a file."""

    def __init__(self, file: BinaryIO, length: int) -> None:
        self._file = file
        self._left = length

    def readable(self) -> bool:
        return True

    def read(self, size: int = BLOCK, /) -> bytes:
        data = self._file.read(min(size, self._left))
        self._left -= len(data)
        return data

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        view = memoryview(buffer)
        data = self.read(len(view))
        view[: len(data)] = data
        return len(data)


def _frames_end(file: BinaryIO, offset: int) -> int:
    """Hops from header to header. The decoder cannot be asked: it returns part of a torn frame silently."""
    size, data, base, limit = file.seek(0, io.SEEK_END), b"", offset, -1
    end, at, in_frame, checksum = offset, 0, False, 0
    while base + at < size:
        if at > limit:
            base, at = file.seek(base + at), 0
            data = file.read(BLOCK)
            limit = len(data) - _LONGEST_START
            data += bytes(_LONGEST_START)
        if not in_frame:
            if not data.startswith(_MAGIC, at):
                return end if size - end < len(_MAGIC) else size  # Decoding it will name the damage.
            checksum = data[at + 4] & 4
            at += _HEADER_LENGTHS[data[at + 4]]
        block = data[at] | data[at + 1] << 8 | data[at + 2] << 16
        at += 4 if block & 6 == 2 else 3 + (block >> 3)
        if not (in_frame := not block & 1):
            at += checksum
            if base + at <= size:
                end = base + at
    return end


def _lines_end(file: BinaryIO, offset: int) -> int:
    for start in reversed(range(offset, file.seek(0, io.SEEK_END), CHUNK)):
        file.seek(start)
        if length := file.read(CHUNK).rfind(b"\n") + 1:
            return start + length
    return offset


def _frames(file: BinaryIO, offset: int) -> Iterator[tuple[bytes, int]]:
    context = ZstdDecompressor()
    frame, parts, unread = context.decompressobj(), [], b""
    while chunk := unread or file.read(CHUNK):
        try:
            parts.append(frame.decompress(chunk))
        except ZstdError as error:
            raise DamagedLog(str(error)) from None
        unread = frame.unused_data if frame.eof else b""
        offset += len(chunk) - len(unread)
        if frame.eof:
            yield b"".join(parts), offset
            frame, parts = context.decompressobj(), []


def _lines(file: BinaryIO, offset: int) -> Iterator[tuple[bytes, int]]:
    for line in file:
        if line.endswith(b"\n"):
            offset += len(line)
            yield line, offset
