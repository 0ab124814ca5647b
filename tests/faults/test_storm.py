"""Every kind of fault once, with all features on."""

import sys

import pytest

from dshsuite.store.recovery import set_aside_copies
from tests.faults.actors import GradedWorker
from tests.faults.storm import Storm


@pytest.mark.skipif(sys.platform != "linux", reason="limits the file size of other processes")
@pytest.mark.timeout(400)
def test_no_fault_costs_a_turn_a_check_in_or_a_setting(sandbox):
    storm = Storm(sandbox, seed=1, sessions=2, panels=1)
    assert storm.run(rounds=6) == {}
    assert len(storm.faults) == 12
    assert set_aside_copies(sandbox.home.state_file)
    assert all(worker.check_ins >= 2 for worker in storm.workers if isinstance(worker, GradedWorker))
    assert all(worker.streamed for worker in storm.workers)
