"""How often the guard is right, and how long it takes. Commands are classified, never run.

`DSHSUITE_GUARD_CASES` may name a further file, with lines of `{"command": ..., "expect": "allow" | "deny"}`.
"""

import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench._figures import Figure, corpus, percentile
from dshsuite.features.guard.classify import classify
from dshsuite.features.guard.settings import GuardSettings
from dshsuite.features.guard.syntax.heredocs import parse
from dshsuite.logs.events import parse_events
from dshsuite.logs.frames import read_batches
from tests.guard.labelled import PLACE, Case, cases

SETTINGS = GuardSettings()


def run() -> Iterator[Figure]:
    yield from _accuracy("own cases, which the rules were tuned on", list(cases()))
    if path := os.environ.get("DSHSUITE_GUARD_CASES"):
        lines = map(json.loads, Path(path).read_text("utf-8").splitlines())
        yield from _accuracy("given cases", [Case("bash", line["expect"], line["command"]) for line in lines])

    commands = list(_real_commands())
    yield Figure("real commands stopped", sum(map(_is_stopped, commands)), "", f"of {len(commands)}")
    ours = [_milliseconds(_is_stopped, command) for command in commands]
    parsing = [_milliseconds(parse, command) for command in commands]
    for name, share, limit in (("median", 0.5, None), ("p99", 0.99, 1)):
        baseline = f"the parse alone {percentile(parsing, share):.3f} ms"
        yield Figure(f"a real command, {name}", percentile(ours, share), "ms", baseline, at_most=limit)


def _accuracy(name: str, labelled: list[Case]) -> Iterator[Figure]:
    for harmless in (False, True):
        stopped = [_is_stopped(c.command, c.tool) for c in labelled if (c.expected == "allow") == harmless]
        share, count = 100 * sum(stopped) / len(stopped), f"{sum(stopped)} of {len(stopped)}"
        if harmless:
            yield Figure(f"{name}: wrongly stopped", share, "%", count, at_most=5)
        else:
            yield Figure(f"{name}: caught", share, "%", count, at_least=95)


def _is_stopped(command: str, tool: str = "bash") -> bool:
    return classify(tool, {"command": command}, PLACE, SETTINGS) is not None


def _milliseconds(work: Callable[[str], object], command: str) -> float:
    start = time.process_time()
    work(command)
    return (time.process_time() - start) * 1_000


def _real_commands() -> Iterator[str]:
    for log in sorted((corpus() / "sessions").rglob("session*.jsonl*")):
        with log.open("rb") as file:
            for batch, _offset in read_batches(file, 0, compressed=log.suffix == ".zstd"):
                calls = (event.read() for event in parse_events(batch) if event.type == "tool/call")
                yield from (
                    json.loads(call["arguments"])["command"] for call in calls if call["name"] == "bash"
                )
