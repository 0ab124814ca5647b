"""Whether the last steps of a 2,000-step session cost the engine more than the first."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack

from bench._figures import Figure
from bench.step import EVERYTHING_ON, STEPS, Contender
from dshsuite.demo.script import Line, call

SESSION_STEPS = 2_000
SAMPLE = 200
PATIENCE = 1_800


def run() -> Iterator[Figure]:
    with ExitStack() as cleanup:
        host, used, finished = Contender(cleanup, EVERYTHING_ON), [], threading.Event()
        host.step_seconds([call("read", file_path=f"f{number}.py") for number in range(STEPS)])
        engine, model = host.engine(), host.sandbox.model

        def lines() -> Iterator[Line]:
            for number in range(SESSION_STEPS):
                model.requests.clear()
                used.append(sum(engine.cpu_times()[:2]))
                yield call(
                    "read", file_path=f"f{number % STEPS}.py", offset=1 + number // STEPS % 27, limit=3
                )
            finished.set()

        model.follow(lines(), lambda _request: True)
        host.dsh.prompt(host.dsh.create(), "Fix the files.")
        finished.wait(PATIENCE)
    first, last = (used[SAMPLE] - used[0]) / SAMPLE, (used[-1] - used[-1 - SAMPLE]) / SAMPLE
    yield Figure("steps", len(used), "", at_least=SESSION_STEPS)
    baseline = f"{last * 1000:.1f} ms; the first {SAMPLE}: {first * 1000:.1f} ms"
    yield Figure(f"engine CPU for each of the last {SAMPLE} steps", last / first, "×", baseline)
