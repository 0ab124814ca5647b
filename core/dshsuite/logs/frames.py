"""Whole batches of lines from a log that may still be growing."""

from collections.abc import Iterator
from typing import BinaryIO

from zstandard import ZstdDecompressor, ZstdError

CHUNK = 32_768


class DamagedLog(Exception):
    """The log cannot be read past this point. What came before holds."""


def read_batches(file: BinaryIO, offset: int, *, compressed: bool) -> Iterator[tuple[bytes, int]]:
    """Yield each batch with the offset just past it. An unfinished one is left for the next read."""
    file.seek(offset)
    return _frames(file, offset) if compressed else _lines(file, offset)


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
