"""Whether the last steps of a 2,000-step session cost us more than the first."""

from collections.abc import Iterator
from contextlib import ExitStack
from statistics import mean, median
from typing import NamedTuple

from bench._figures import Figure
from bench._hosts import EVERYTHING_ON, STEPS, Web
from dshsuite.demo.script import Say, call

TURNS = 2_000 // STEPS
SAMPLE = 200 // STEPS
WARM_UP = 4


class Turn(NamedTuple):
    """Seconds a step."""

    bare: float
    ours: float
    engine: float


def _reads(turn: int) -> list[Say]:
    """Lines that the agent has not seen, and too few to shorten, so that both contexts grow alike."""
    return [
        call("read", file_path=f"big{number}.py", offset=1 + 3 * turn, limit=3) for number in range(STEPS)
    ]


def run() -> Iterator[Figure]:
    turns = []
    with ExitStack() as cleanup:
        hosts = bare, ours = Web(cleanup, None), Web(cleanup, EVERYTHING_ON)
        for host in hosts * WARM_UP:
            host.step_seconds(_reads(0))
        engine, sessions = ours.engine(), (bare.dsh.create(), ours.dsh.create())
        for lines in map(_reads, range(TURNS)):
            before = sum(engine.cpu_times()[:2])
            seconds = [host.step_seconds(lines, each) for host, each in zip(hosts, sessions, strict=True)]
            turns.append(Turn(*seconds, (sum(engine.cpu_times()[:2]) - before) / STEPS))
    samples = {"first": turns[:SAMPLE], "last": turns[-SAMPLE:]}
    for name, sample in samples.items():
        ratio = median(turn.ours / turn.bare for turn in sample)
        baseline = f"bare DSH {median(turn.bare for turn in sample) * 1000:.1f} ms"
        yield Figure(
            f"the {name} {SAMPLE * STEPS} steps of {TURNS * STEPS:,}", ratio, "×", baseline, at_most=1.15
        )
    first, last = (mean(turn.engine for turn in sample) for sample in samples.values())
    baseline = f"{last * 1000:.1f} ms a step against {first * 1000:.1f} ms"
    yield Figure("engine CPU in the last against the first", last / first, "×", baseline)
