"""What a budget's first look costs for an old session, beside a new one."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench._figures import Figure
from bench._homes import copy_corpus, originals
from dshsuite.features.budgets.meter import SpendingMeter
from dshsuite.home import Home
from dshsuite.pricing.prices import Overrides, Prices
from dshsuite.store.database import Database

COPIES = 30
ROUNDS = 5
DAY = 86_400


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as folder:
        home, now = Home(Path(folder)), time.time()
        copy_corpus(home.root, COPIES)
        for log in home.session_logs.glob("*/*/*"):
            os.utime(log, (now - 2 * DAY, now - 2 * DAY))
        original = originals()[0]
        for session, days in (("old", 90), ("new", 0)):
            original.write(home.root, original.batches, id=session, createdAt=(now - days * DAY) * 1000)
        old, new = (min(_seconds(home, root) for _round in range(ROUNDS)) for root in ("old", "new"))
    yield Figure("first look at a budget, a session of 90 days against a new one", old / new, "x")
    yield Figure("the same, CPU for the session of 90 days", old * 1000, "ms")


def _seconds(home: Home, root: str) -> float:
    meter, started = SpendingMeter(home, Database(None), time.time()), time.process_time()
    meter.read(root, Prices(Overrides()), time.time())
    return time.process_time() - started
