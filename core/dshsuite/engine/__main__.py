"""Run by the adapter as `python -I -m dshsuite.engine HOME`, with the protocol on stdin and stdout."""

import asyncio
import logging
import os
import sqlite3
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import BinaryIO

from dshsuite.engine.lines import LineReader
from dshsuite.engine.server import Engine
from dshsuite.home import Home
from dshsuite.home.files import forbid_waiting
from dshsuite.redaction import redacted
from dshsuite.store.database import is_damage
from dshsuite.store.recovery import mark_suspect

LOG_BYTES = 1_000_000


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))


def start_logging(home: Home) -> None:
    home.prepare()
    home.engine_logs.mkdir(exist_ok=True)
    handler = RotatingFileHandler(
        home.engine_logs / "engine.log", maxBytes=LOG_BYTES, backupCount=2, encoding="utf-8", delay=True
    )
    handler.setFormatter(RedactingFormatter("%(asctime)s [%(process)d] %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler])


async def serve(home: Home, output: BinaryIO) -> None:
    try:
        engine = Engine(home, output)
    except sqlite3.Error as error:
        if not is_damage(error):
            raise
        mark_suspect(home.state_file)
        engine = Engine(home, output)
    forbid_waiting()
    LineReader(engine.wire.receive, engine.end).start()
    await asyncio.Future()


def main() -> None:
    os.umask(0o077)  # All that an engine writes is private.
    home = Home(Path(sys.argv[1]))
    start_logging(home)
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # A stray print must not break the protocol.
    asyncio.run(serve(home, output))


if __name__ == "__main__":
    main()
