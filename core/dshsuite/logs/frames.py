"""Reads the complete lines of a log that may still be growing."""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from zstandard import FRAME_HEADER, ZstdCompressor, ZstdDecompressor, ZstdError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

CHUNK = 32_768
BLOCK = 1 << 20
READ_BYTES = 2_048
"""Compressed bytes are read in pieces of this size, which expand to at most 64 MB."""
MAX_LINE = 64_000_000
MAX_BATCH = 256_000_000

_END = bytes(64) + b"\n"
_END_FRAME = ZstdCompressor().compress(_END)


class DamagedLog(Exception):
    """The log cannot be read past this point. What came before is valid."""


def read_batches(file: BinaryIO, offset: int, *, compressed: bool) -> Iterator[tuple[bytes, int]]:
    """Yield each batch with the offset just past it. An unfinished one is left for the next read."""
    parts, size = [], 0
    for part, end in _parts(file, offset, compressed):
        parts.append(part)
        size += len(part)
        if size > MAX_BATCH:
            raise DamagedLog(f"a batch is larger than {MAX_BATCH:,} bytes")
        if end:
            yield b"".join(parts), end
            parts, size = [], 0


def likely_batch_start(file: BinaryIO, offset: int, *, compressed: bool) -> int | None:
    """Return where a batch seems to start, soon after `offset`. Reading from a wrong guess finds damage."""
    file.seek(offset)
    found = file.read(BLOCK).find(FRAME_HEADER if compressed else b"\n")
    return None if found < 0 else offset + found + (not compressed)


def intact_end(file: BinaryIO, offset: int, *, compressed: bool) -> tuple[int, DamagedLog | None]:
    """Return where the last whole and intact batch after `offset` ends, and any damage that follows it."""
    unended = 0
    try:
        for part, end in _parts(file, offset, compressed):
            first, last = part.find(b"\n"), part.rfind(b"\n")
            _require_short(unended + (len(part) if first < 0 else first))
            unended = unended + len(part) if last < 0 else len(part) - last
            offset = end or offset
    except DamagedLog as damage:
        return offset, damage
    return offset, None


def read_lines(file: BinaryIO, start: int, end: int, *, compressed: bool) -> Iterator[list[bytes]]:
    """Yield the lines from `start` to `end`, about a megabyte at a time however large a batch is.

    A log is summarised twice as fast as with `read_batches`. If `end` is within a batch, though, this
    yields part of that batch before it raises `DamagedLog`.
    """
    file.seek(start)
    # The decoder stops silently at an incomplete frame. An end marker of our own shows that it did not.
    source: io.RawIOBase = _FileRange(file, end - start, _END_FRAME if compressed else _END)
    if compressed:
        source = ZstdDecompressor().stream_reader(source, 4 * CHUNK, read_across_frames=True)  # type: ignore[assignment]
    limit = _LineLimit(source)
    reader = io.BufferedReader(limit, 4 * CHUNK)
    try:
        while lines := reader.readlines(BLOCK):
            if lines[-1] == _END or (compressed and lines[-1].endswith(_END)):
                yield [*lines[:-1], *lines[-1].removesuffix(_END).splitlines()]
                return
            yield lines
            limit.taken = 0
    except ZstdError as error:
        raise DamagedLog(str(error)) from None
    raise DamagedLog("the last line is unfinished")


def _require_short(line: int) -> None:
    if line > MAX_LINE:
        raise DamagedLog(f"a line is longer than {MAX_LINE:,} bytes")


class _LineLimit(io.RawIOBase):
    """Keeps a line that never ends from filling the memory."""

    def __init__(self, source: io.RawIOBase) -> None:
        self._source = source
        self.taken = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        _require_short(self.taken - 2 * BLOCK)
        count = self._source.readinto(buffer) or 0
        self.taken += count
        return count


class _FileRange(io.RawIOBase):
    """The next `length` bytes of a file, and then `ending`."""

    def __init__(self, file: BinaryIO, length: int, ending: bytes) -> None:
        self._file = file
        self._left = length
        self._ending = io.BytesIO(ending)

    def readable(self) -> bool:
        return True

    def read(self, size: int = BLOCK, /) -> bytes:
        data = self._file.read(min(size, self._left))
        self._left -= len(data)
        return data or self._ending.read(size)

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        view = memoryview(buffer)
        data = self.read(len(view))
        view[: len(data)] = data
        return len(data)


def _parts(file: BinaryIO, offset: int, compressed: bool) -> Iterator[tuple[bytes, int | None]]:
    """Yield pieces of text. One that ends a batch comes with the offset just past it."""
    file.seek(offset)
    if not compressed:
        while line := file.readline(MAX_LINE + 1):
            offset += len(line)
            yield line, offset if line.endswith(b"\n") else None
        return
    context = ZstdDecompressor()
    frame, unread = context.decompressobj(), b""
    while chunk := unread or file.read(READ_BYTES):
        try:
            part = frame.decompress(chunk)
        except ZstdError as error:
            raise DamagedLog(str(error)) from None
        unread = frame.unused_data if frame.eof else b""
        offset += len(chunk) - len(unread)
        yield part, offset if frame.eof else None
        if frame.eof:
            frame = context.decompressobj()
