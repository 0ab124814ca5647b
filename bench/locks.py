"""What a minute with `state.db` or the settings locked by another process adds to a step."""

import gc
import time
from collections.abc import Iterator
from statistics import median

from bench._figures import Figure, scratch_sandbox
from dshsuite.demo.web import WebDsh
from tests.faults.locks import Workload, settings_locked, state_locked

SECONDS = 60
WARM_UP_SECONDS = 5


def run() -> Iterator[Figure]:
    gc.disable()  # The scripted model runs in this process, where a collection holds a step for up to 0.8 s.
    for name, lock in {"state.db": state_locked, "settings": settings_locked}.items():
        with scratch_sandbox() as sandbox:
            sandbox.install()
            sandbox.add_backup_provider()
            with WebDsh(sandbox) as web:
                warm_up, free, held = Workload(web), Workload(web), Workload(web)
                warm_up.work_until(time.monotonic() + WARM_UP_SECONDS)
                # DSH slows as sessions pile up, so the baseline lies on both sides of the lock.
                free.work_until(time.monotonic() + SECONDS / 2)
                held.run(lock, SECONDS)  # Fails unless guard, budget and routing hold, and records last.
                free.work_until(time.monotonic() + SECONDS / 2)
        unlocked, during = free.step_seconds, held.step_seconds
        usual = f"{len(during)} steps; unlocked {median(unlocked) * 1000:.1f} ms"
        yield Figure(
            f"{name} locked: median step", median(during) / median(unlocked), "×", usual, at_most=1.1
        )
        longest = f"unlocked {max(unlocked) * 1000:.0f} ms"
        extra = (max(during) - max(unlocked)) * 1000
        yield Figure(f"{name} locked: added to the longest step", extra, "ms", longest, at_most=50)
