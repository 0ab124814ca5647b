"""`dshsuite usage` beside tokscale, and on one very long log.

Set TOKSCALE to the program from the npm package `@tokscale/cli-linux-x64-gnu@4.17.0`.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil

from bench._figures import Figure, Unavailable
from bench._homes import append, copy_corpus, originals
from dshsuite.home import Home
from dshsuite.logs.follow import follow

COPIES = 30
ROUNDS = 3
LONG_LOG_BYTES = 500_000_000
OURS = [str(Path(sys.executable).with_name("dshsuite")), "usage", "--by", "model", "--json"]
TOTALS = {
    "input": "totalInput",
    "cache_read": "totalCacheRead",
    "cache_write": "totalCacheWrite",
    "output": "totalOutput",
}


class Timed(NamedTuple):
    seconds: float
    report: Any


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as folder:
        yield from _long_log(Home(Path(folder, "long")))
        yield from _beside_tokscale(Home(Path(folder, "many")))


def _beside_tokscale(home: Home) -> Iterator[Figure]:
    if not (program := shutil.which(os.environ.get("TOKSCALE", "tokscale"))):
        raise Unavailable("set TOKSCALE to the tokscale program")
    theirs = [program, "models", "-c", "dsh", "--json", "--no-spinner"]
    copy_corpus(home.root, COPIES)
    yield Figure("memory of a first report, all processes", _peak_megabytes(home), "MB", at_most=200)
    rounds = []
    for _round in range(ROUNDS):
        for cache in (home.cache, home.root / "user"):
            shutil.rmtree(cache, ignore_errors=True)
        rounds.append([_time(command, home) for command in (OURS, theirs, OURS, theirs)])
    seconds = [median(timed.seconds for timed in column) for column in zip(*rounds, strict=True)]
    for name, (our_time, their_time) in {"cold": seconds[:2], "warm": seconds[2:]}.items():
        baseline = f"{our_time:.2f} s; tokscale {their_time:.2f} s"
        yield Figure(f"speed of a {name} report", their_time / our_time, "×", baseline, at_least=2)
    total, their_total = rounds[0][0].report["total"], rounds[0][1].report
    total["output"] -= total["reasoning"]  # tokscale keeps it apart.
    gap = sum(abs(total[kind] - their_total[name]) for kind, name in TOTALS.items())
    yield Figure("tokens by which the totals differ", gap, "", f"over {total['calls']:,} calls", at_most=0)


def _long_log(home: Home) -> Iterator[Figure]:
    longest = max(originals(), key=lambda original: sum(map(len, original.batches)))
    log, copies = longest.write(home.root, []), LONG_LOG_BYTES // sum(map(len, longest.batches)) + 1
    for number in range(copies):
        append(log, longest.copy(number))
    yield Figure("memory of a report on a 500 MB log", _peak_megabytes(home), "MB", at_most=200)
    started = time.process_time()
    known = follow(str(log.parent), None)
    whole = time.process_time() - started
    assert known
    append(log, [b'{"type":"turn/start","data":{}}\n', *longest.batches[2:4]])
    started = time.process_time()
    follow(str(log.parent), known)
    appended = time.process_time() - started
    baseline = f"{appended * 1000:.1f} ms; the whole log {whole:.2f} s"
    yield Figure("reading two more steps of it", 100 * appended / whole, "%", baseline, at_most=1)


def _environment(home: Home) -> dict[str, str]:
    """tokscale keeps its cache in the user's home, and must not fetch prices."""
    user = home.root / "user"
    user.mkdir(exist_ok=True)
    return {"DSH_HOME": str(home.root), "HOME": str(user), "TOKSCALE_PRICING_CACHE_ONLY": "1"}


def _time(command: list[str], home: Home) -> Timed:
    started = time.perf_counter()
    output = subprocess.run(command, env=_environment(home), capture_output=True, check=True).stdout
    return Timed(time.perf_counter() - started, json.loads(output))


def _peak_megabytes(home: Home) -> float:
    """Sampled resident sizes, summed: pages that processes share count for each."""
    process, peak = psutil.Popen(OURS, env=_environment(home), stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.01)
    return peak / 1e6
