"""What benchmarks report, and what they share."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dshsuite.demo.model import ScriptedModel
from dshsuite.demo.sandbox import Sandbox


class Unavailable(Exception):
    """Something that the benchmark needs is not on this machine."""


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    baseline: str = ""
    """What it was compared with in the same run."""
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self) -> str:
        target = ""
        if self.at_most is not None:
            target = f"{'ok' if self.value <= self.at_most else 'MISSED'} ≤ {self.at_most:g}"
        elif self.at_least is not None:
            target = f"{'ok' if self.value >= self.at_least else 'MISSED'} ≥ {self.at_least:g}"
        return f"{self.name:<58}{self.value:>10.5g} {self.unit:<4} {target:<15} {self.baseline}".rstrip()


def percentile(samples: Iterable[float], share: float) -> float:
    ordered = sorted(samples)
    return ordered[min(len(ordered) - 1, int(len(ordered) * share))]


def corpus() -> Path:
    """A DSH home of real sessions. It is only read: copy it before pointing dshsuite at it."""
    folder = Path(os.environ.get("DSHSUITE_CORPUS", ""))
    if not (folder / "sessions").is_dir():
        raise Unavailable("set DSHSUITE_CORPUS to a DSH home with session logs")
    return folder


@contextmanager
def scratch_sandbox() -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as folder, ScriptedModel(keep=2_000) as model:
        yield Sandbox(Path(folder), model)
