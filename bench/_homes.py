"""Large DSH homes, made of copies of the corpus."""

import json
import re
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from zstandard import ZstdCompressor

from bench._figures import corpus
from dshsuite.logs.frames import read_batches

_compress = ZstdCompressor(write_checksum=True, write_content_size=False).compress
_TIME = re.compile(rb'"time":(\d{13})')
_MESSAGE_ID = re.compile(rb'"id":"[0-9a-f]{8}-')
_COPY_SHIFT_MS = 91_000_007


class Original:
    """A session of the corpus."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            header, *self.batches = (batch for batch, _end in read_batches(file, 0, compressed=True))
        self.header = json.loads(header)

    def copy(self, number: int) -> Iterator[bytes]:
        """The batches with other ids and times, so that no reader can take them for a fork's."""
        for batch in self.batches:
            batch = _TIME.sub(lambda time: b'"time":%d' % (int(time[1]) + number * _COPY_SHIFT_MS), batch)
            yield _MESSAGE_ID.sub(b'"id":"%08x-' % number, batch)

    def write(self, home: Path, batches: Iterable[bytes], **changes: object) -> Path:
        header = self.header | {"id": f"session-{uuid.uuid4()}"} | changes
        log = home / "sessions" / self.path.parent.parent.name / header["id"] / self.path.name
        log.parent.mkdir(parents=True)
        append(log, [f"{json.dumps(header)}\n".encode()])
        append(log, batches)
        return log


def originals() -> list[Original]:
    return [Original(path) for path in sorted(corpus().glob("sessions/*/*/session*.jsonl.zstd"))]


def append(log: Path, batches: Iterable[bytes]) -> None:
    with log.open("ab") as file:
        file.writelines(map(_compress, batches))


def copy_corpus(home: Path, copies: int) -> None:
    for original in originals():
        for number in range(copies):
            original.write(home, original.copy(number))
