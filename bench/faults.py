"""Over 200 faults against two DSH processes, 20 sessions and two panels. `DSHSUITE_SEED` varies them."""

import os
import sys
from collections.abc import Iterator

from bench._figures import Figure, Unavailable, scratch_sandbox
from tests.faults.storm import MISHAPS, Storm

ROUNDS = 105
SESSIONS = 20


def run() -> Iterator[Figure]:
    if sys.platform != "linux":
        raise Unavailable("only Linux can limit the file size of another process")
    with scratch_sandbox() as sandbox:
        storm = Storm(sandbox, int(os.environ.get("DSHSUITE_SEED", "7")), SESSIONS, panels=2)
        notes = storm.run(ROUNDS)
    kinds = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in sorted(storm.faults.items()))
    yield Figure("faults", storm.faults.total(), "", kinds, at_least=200)
    turns, requests, check_ins = (
        sum(getattr(worker, name) for worker in storm.workers) for name in ("turns", "requests", "check_ins")
    )
    unattended = f"{len(storm.errands)} queued tasks, {len(storm.alerts.got)} alerts"
    yield Figure("turns", turns, "", f"{requests} requests, {check_ins} check-ins, {unattended}")
    for mishap in MISHAPS:
        found = notes.get(mishap, [])
        yield Figure(mishap, len(found), "", "; ".join(map(str, found[:5])), at_most=0)
