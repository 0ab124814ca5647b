"""How often the guard is right, and how long it takes. Commands are classified, never run.

`DSHSUITE_GUARD_CASES` may name a further file, with lines of `{"command": ..., "expect": "allow" | "deny"}`.
A line with `"state": true` is judged in the tests' project, and one with `"shell": "powershell"` as that.
"""

import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench._figures import Figure, corpus, percentile
from dshsuite.features.guard.classify import GuardedCall, classify
from dshsuite.features.guard.paths import Place
from dshsuite.features.guard.settings import GuardSettings
from dshsuite.features.guard.syntax.heredocs import parse
from dshsuite.logs.events import parse_events
from dshsuite.logs.frames import read_batches
from tests.guard.labelled import PLACE, Case, cases
from tests.guard.project import commit_all, fill, git, make_project, place_of

SETTINGS = GuardSettings()
LOOKS = (
    "rm src/p1/m1.py",
    "npm test",
    "git restore .",
    "git reset --hard",
    "git clean -fdx",
    "rm -rf src",
    "rm src/*/*.py",
    "find . -name '*.pyc' -delete",
)

Judged = tuple[Case, Place | None]
"""A case with the project that it is judged in. Without one it is judged by its spelling."""


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as folder:
        project = make_project(Path(folder, "app"))
        own: list[Judged] = [(case, None) for case in cases()]
        own += [(case, project) for case in cases("loss_cases.txt")]
        yield from _accuracy("own cases, which the rules were tuned on", own)
        path = os.environ.get("DSHSUITE_GUARD_CASES")
        if path:
            yield from _accuracy("given cases", list(_given_cases(Path(path), project)))
        yield from _looks(Path(folder, "large"))
    yield from _corpus()


def _given_cases(path: Path, project: Place) -> Iterator[Judged]:
    for line in map(json.loads, path.read_text("utf-8").splitlines()):
        tool = "pwsh" if line.get("shell") == "powershell" else "bash"
        yield Case(tool, line["expect"], line["command"]), project if line.get("state") else None


def _accuracy(name: str, labelled: list[Judged]) -> Iterator[Figure]:
    for harmless in (False, True):
        chosen = [(case, place) for case, place in labelled if (case.expected == "allow") == harmless]
        stopped = [_is_stopped(case.command, case.tool, place) for case, place in chosen]
        share, count = 100 * sum(stopped) / len(stopped), f"{sum(stopped)} of {len(stopped)}"
        if harmless:
            yield Figure(f"{name}: wrongly stopped", share, "%", count, at_most=5)
        else:
            yield Figure(f"{name}: caught", share, "%", count, at_least=85)


def _looks(root: Path) -> Iterator[Figure]:
    """The median of five looks at a repository of 10,000 files, beside `git status`."""
    fill(root, "committed", " ".join(f"src/p{n // 50}/m{n % 50}.py" for n in range(10_000)))
    time.sleep(0.05)  # A file that is as new as the index has to be read.
    commit_all(root)
    started = time.perf_counter()
    git(root, "status")
    baseline = f"git status {(time.perf_counter() - started) * 1_000:.0f} ms"
    for command in LOOKS:
        times = [
            _milliseconds(lambda each: _is_stopped(each, "bash", place_of(root)), command) for _ in range(5)
        ]
        yield Figure(f"10,000 files: {command}", percentile(times, 0.5), "ms", baseline, at_most=50)


def _corpus() -> Iterator[Figure]:
    commands = list(_real_commands())
    yield Figure(
        "real commands stopped by spelling", sum(map(_is_stopped, commands)), "", f"of {len(commands)}"
    )
    plain = [each for each in commands if not GuardedCall("bash", {"command": each}, PLACE).read().wants_disk]
    yield Figure("real commands that need no look", len(plain), "", f"of {len(commands)}")
    ours = [_milliseconds(_is_stopped, command) for command in plain]
    parsing = [_milliseconds(parse, command) for command in plain]
    for name, share, limit in (("median", 0.5, None), ("p99", 0.99, 1)):
        baseline = f"the parse alone {percentile(parsing, share):.3f} ms"
        yield Figure(f"one of those, {name}", percentile(ours, share), "ms", baseline, at_most=limit)


def _is_stopped(command: str, tool: str = "bash", project: Place | None = None) -> bool:
    call = GuardedCall(tool, {"command": command}, project or PLACE)
    return classify(call, SETTINGS, by_spelling=project is None) is not None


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
