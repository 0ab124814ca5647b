"""A real DSH, bare or with dshsuite, whose steps can be timed."""

import threading
from contextlib import ExitStack
from itertools import pairwise
from statistics import median

import psutil

from bench._figures import scratch_sandbox
from dshsuite.control import Control
from dshsuite.control.hosts import running_hosts
from dshsuite.demo.script import Say
from dshsuite.demo.web import TURN_SECONDS, WebDsh

STEPS = 25
"""In a turn. The workspace has a file `f<number>.py` of 30 lines for each, and `big<number>.py` of 600."""

EVERYTHING_ON = """\
budgets: {session: 1000, day: 1000, action: pause}
savings: {level: max}
reasoning: {preset: standard}
"""


def _source(name: str, lines: int) -> str:
    return "".join(f"value_{name}_{line} = {line}\n" for line in range(lines))


class Contender:
    def __init__(self, cleanup: ExitStack, settings: str | None) -> None:
        """With None for `settings`, bare DSH."""
        self.sandbox = cleanup.enter_context(scratch_sandbox())
        if settings is not None:
            self.sandbox.install()
            self.sandbox.home.config_file.write_text(settings)
        files = {f"f{number}.py": _source(str(number), 30) for number in range(STEPS)}
        files |= {f"big{number}.py": _source(f"of_big_file_{number}", 600) for number in range(STEPS)}
        self.sandbox.workspace(files=files)
        self.dsh = cleanup.enter_context(WebDsh(self.sandbox))

    def step_seconds(self, lines: list[Say], session: str | None = None) -> float:
        """The median time from one request to the next in a turn, by default of a fresh session."""
        model, session, finished = self.sandbox.model, session or self.dsh.create(), threading.Event()
        model.reset()
        model.script(*lines, lambda _request: finished.set())
        self.dsh.prompt(session, "Fix the files.")
        finished.wait(TURN_SECONDS)  # Asking DSH whether it is done would slow its steps.
        self.dsh.wait(session)
        return median(later.at - earlier.at for earlier, later in pairwise(model.requests))

    def engine(self) -> psutil.Process:
        return psutil.Process(running_hosts(Control(self.sandbox.home))[0].engine_pid)
