"""Which DSH processes and panels run is told by their locks, whatever the clock and the pids say."""

import json
import os
import time

from dshsuite.contracts.hosts import live_sessions, running_hosts
from dshsuite.demo.web import WebDsh
from dshsuite.home.hosts import forget_ended, read_notes
from dshsuite.home.locks import any_held, hold_free_lock
from dshsuite.home.patch import PatchFile
from tests.support import eventually

SAME_PID = "Object.defineProperty(process, 'pid', {value: %d}); export function apply() {}"


def test_hosts_with_one_pid_and_a_wrong_clock_run_until_they_are_killed(sandbox, model, control, cli):
    # As in containers: each has the pid of a process that is unrelated here, and began at another time.
    disguise = sandbox.folder / "container.mjs"
    disguise.write_text(f"{SAME_PID % os.getpid()}\nprocess.uptime = () => 86400;")
    PatchFile(sandbox.home).put({"id": "container", "name": str(disguise)})
    sandbox.install()
    with WebDsh(sandbox) as first, WebDsh(sandbox) as second:
        one, two = first.create(), second.create()
        eventually(lambda: live_sessions(control).keys() == {one, two})
        assert [host.pid for host in running_hosts(control)] == [os.getpid()] * 2
        for dsh, session in ((first, one), (second, two)):
            assert cli("send", session, "/tier strong").status == 0
            dsh.run(session, "Work.")
            assert model.of(session)[-1].effort == "max"

        first.process.kill()
        eventually(lambda: live_sessions(control).keys() == {two})
        forget_ended(sandbox.home)
        assert [note.is_running for note in read_notes(sandbox.home)] == [True]


def test_without_a_lock_the_pid_tells(control):
    control.home.hosts.mkdir(parents=True)
    for name, started_at in ((1, time.time()), (2, 0)):
        note = {"pid": os.getpid(), "profile": "web", "startedAt": started_at}
        (control.home.hosts / f"{name}.json").write_text(json.dumps(note))
    assert [host.id for host in running_hosts(control)] == [1]


def test_a_folder_of_locks_is_held_until_the_last_holder_leaves(tmp_path):
    with hold_free_lock(tmp_path):
        with hold_free_lock(tmp_path):
            assert any_held(tmp_path)
        assert any_held(tmp_path)
    assert not any_held(tmp_path)
