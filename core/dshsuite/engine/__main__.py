"""Run by the adapter as `python -I -m dshsuite.engine HOME`, with the protocol on stdin and stdout."""

import asyncio
import logging
import os
import sys
import threading
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import BinaryIO

from dshsuite.engine.server import Engine
from dshsuite.home import Home

LOG_BYTES = 1_000_000


def start_logging(home: Home) -> None:
    home.prepare()
    home.engine_logs.mkdir(exist_ok=True)
    handler = RotatingFileHandler(
        home.engine_logs / "engine.log", maxBytes=LOG_BYTES, backupCount=2, encoding="utf-8", delay=True
    )
    logging.basicConfig(handlers=[handler], format="%(asctime)s [%(process)d] %(name)s: %(message)s")


async def serve(home: Home, output: BinaryIO) -> None:
    loop = asyncio.get_running_loop()
    engine = Engine(home, output)

    def listen() -> None:
        for line in sys.stdin.buffer:
            loop.call_soon_threadsafe(engine.wire.receive, line)
        loop.call_soon_threadsafe(engine.stopping.set)
        # DSH has gone. From this thread the exit also works when the loop is stuck.
        threading.Timer(0.4, os._exit, [0]).start()

    threading.Thread(target=listen, daemon=True).start()
    await engine.stopping.wait()
    os._exit(0)  # Every write is a committed transaction, and DSH's own exit waits for ours.


def main() -> None:
    home = Home(Path(sys.argv[1]))
    start_logging(home)
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # A stray print must not break the protocol.
    asyncio.run(serve(home, output))


if __name__ == "__main__":
    main()
