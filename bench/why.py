"""`dshsuite why` on the longest session of a home of about 1,000, and on the whole corpus."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from bench._figures import Figure
from bench._homes import copy_corpus, originals

COPIES = 30
ROUNDS = 5
PROGRAM = str(Path(sys.executable).with_name("dshsuite"))


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as folder:
        yield from _whole_corpus(Path(folder))
        yield from _longest_session(Path(folder))


def _whole_corpus(home: Path) -> Iterator[Figure]:
    copy_corpus(home, 1)
    billed = _time(home, "usage")[1]["total"]["cost"]
    (first, found), (again, _found) = _time(home, "why"), _time(home, "why")
    calls = f"{found['calls']:,} calls"
    yield Figure("why for the corpus, the first time", first, "s", f"{calls}; again {again:.2f} s")
    gap = abs(sum(found["parts"].values()) - billed)
    yield Figure(
        "money by which its parts miss the bill", round(gap, 8), "USD", f"of {billed:.2f}", at_most=0
    )
    yield Figure("calls whose split is estimated", 100 * found["estimated"] / found["calls"], "%", calls)


def _longest_session(home: Path) -> Iterator[Figure]:
    copy_corpus(home, COPIES - 1)
    longest = max(originals(), key=lambda original: sum(map(len, original.batches)))
    session = longest.write(home, longest.batches).parent.name
    _time(home, "usage")
    rounds = [(_time(home, "why", session), _time(home, "usage")) for _round in range(ROUNDS)]
    why, usage = (median(seconds for seconds, _report in column) for column in zip(*rounds, strict=True))
    baseline = f"{rounds[0][0][1]['calls']} calls; a warm usage {usage:.2f} s"
    yield Figure("why for the longest session, the whole command", why, "s", baseline, at_most=0.5)


def _time(home: Path, *arguments: str) -> tuple[float, Any]:
    started = time.perf_counter()
    command = [PROGRAM, *arguments, "--json", "--home", str(home)]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return time.perf_counter() - started, json.loads(output)
