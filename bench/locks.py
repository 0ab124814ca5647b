"""What a minute with `state.db` or the settings locked by another process adds to a step."""

from collections.abc import Iterator
from statistics import median

from bench._figures import Figure, scratch_sandbox
from dshsuite.demo.web import WebDsh
from tests.faults.locks import Workload, settings_locked, state_locked

SECONDS = 60
FREE_TURNS = 40


def run() -> Iterator[Figure]:
    for name, lock in {"state.db": state_locked, "settings": settings_locked}.items():
        with scratch_sandbox() as sandbox:
            sandbox.install()
            sandbox.add_backup_provider()
            with WebDsh(sandbox) as web:
                free, held = Workload(web), Workload(web)
                for _turn in range(FREE_TURNS):
                    free.guarded_turn()
                held.run(lock, SECONDS)  # Fails unless guard, budget and routing hold, and records last.
        before, during = free.step_seconds[len(free.step_seconds) // 10 :], held.step_seconds
        usual = f"{len(during)} steps; unlocked {median(before) * 1000:.1f} ms"
        yield Figure(f"{name} locked: median step", median(during) / median(before), "×", usual, at_most=1.1)
        longest = f"unlocked {max(before) * 1000:.0f} ms"
        extra = (max(during) - max(before)) * 1000
        yield Figure(f"{name} locked: added to the longest step", extra, "ms", longest, at_most=50)
