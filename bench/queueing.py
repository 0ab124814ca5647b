"""What an idle queue costs, and eight isolated tasks that outlive a killed host with no panel open."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator

import psutil

from bench._figures import Figure, scratch_sandbox
from dshsuite.client import HomeControl
from dshsuite.client.background import stop_background
from dshsuite.client.queueing import enqueue
from dshsuite.contracts.hosts import running_hosts
from dshsuite.contracts.tasks import NewTask
from dshsuite.demo.web import WebDsh
from tests.starting.walk_away import walk_away
from tests.support import Run

QUEUED, IDLE_SECONDS, TASKS = 100, 12, 8


def run() -> Iterator[Figure]:
    yield from idle_queue()
    with scratch_sandbox() as sandbox:
        sandbox.install()
        os.environ.update(sandbox.env)
        control, began = HomeControl(sandbox.home), time.monotonic()
        try:
            claims = walk_away(sandbox, control, cli, TASKS, queued=1)
        finally:
            stop_background(control)
    for claim, holds in claims.items():
        yield Figure(f"{TASKS} tasks, one kill: {claim}", holds, "", at_least=1)
    yield Figure(f"{TASKS} tasks, from the first start to the last merge", time.monotonic() - began, "s")


def idle_queue() -> Iterator[Figure]:
    with scratch_sandbox() as sandbox:
        sandbox.install()
        os.environ.update(sandbox.env)
        control = HomeControl(sandbox.home)
        with WebDsh(sandbox) as dsh:
            dsh.run(dsh.create(), "Work.")
            try:
                for _task in range(QUEUED):
                    enqueue(control, NewTask("Work.", str(sandbox.workspace())), time.time() + 3_600)
                (dispatcher,) = (each for each in psutil.Process().children() if "-m" in each.cmdline())
                engine = psutil.Process(running_hosts(control)[0].engine_pid)
                time.sleep(1)
                for process in (dispatcher, engine):
                    process.cpu_percent()
                time.sleep(IDLE_SECONDS)
                own, engines = dispatcher.cpu_percent(), engine.cpu_percent()
                memory = dispatcher.memory_info().rss / 1e6
            finally:
                stop_background(control)
    yield Figure(f"idle with {QUEUED} tasks queued: the engine", engines, "%", "of a core", at_most=0.5)
    yield Figure(f"idle with {QUEUED} tasks queued: the dispatcher", own, "%", "of a core", at_most=0.5)
    yield Figure("the dispatcher's memory", memory, "MB")


def cli(*arguments: object) -> Run:
    """Run `dshsuite` in a process of its own, as a script would."""
    code = "import sys; from dshsuite.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return Run(done.returncode, done.stdout, done.stderr)
