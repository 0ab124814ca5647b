"""A real DSH, bare or with dshsuite, whose steps can be timed."""

import shutil
import threading
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import pairwise, product
from statistics import median

import psutil
from deepseek_harness import DeepSeekHarness

from bench._figures import scratch_sandbox
from dshsuite.client import HomeControl
from dshsuite.contracts.hosts import running_hosts
from dshsuite.demo.script import Say
from dshsuite.demo.web import TURN_SECONDS, WebDsh

TASK = "Fix the files."
STEPS = 25
"""In a turn. The workspace has a file `f<number>.py` of 30 lines for each, and `big<number>.py` of 600."""
WARM_UP, ROUNDS = 1, 3

EVERYTHING_ON = """\
budgets: {session: 1000, day: 1000, action: pause}
savings: {level: max}
reasoning: {preset: standard}
"""


def _source(name: str, lines: int) -> str:
    return "".join(f"value_{name}_{line} = {line}\n" for line in range(lines))


class Contender(ABC):
    def __init__(self, cleanup: ExitStack, settings: str | None) -> None:
        """With None for `settings`, bare DSH."""
        self.sandbox = cleanup.enter_context(scratch_sandbox())
        if settings is not None:
            self.sandbox.install()
            self.sandbox.home.config_file.write_text(settings)
        files = {f"f{number}.py": _source(str(number), 30) for number in range(STEPS)}
        files |= {f"big{number}.py": _source(f"of_big_file_{number}", 600) for number in range(STEPS)}
        self.workspace = self.sandbox.workspace(files=files)

    def step_seconds(self, lines: list[Say], session: str | None = None) -> float:
        """The median time from one request to the next in a turn, by default of a fresh session."""
        shutil.rmtree(self.workspace / "new", ignore_errors=True)  # DSH refuses to replace an unread file.
        model = self.sandbox.model
        model.reset()
        self._play(lines, session)
        for text in model.requests[-1].results:
            if text.startswith("Error") and "missing" not in text:
                raise RuntimeError(f"This is not the step that was to be timed: {text}")
        return median(later.at - earlier.at for earlier, later in pairwise(model.requests))

    def engine(self) -> psutil.Process:
        return psutil.Process(running_hosts(HomeControl(self.sandbox.home))[0].engine_pid)

    @abstractmethod
    def _play(self, lines: list[Say], session: str | None) -> None: ...


class Web(Contender):
    def __init__(self, cleanup: ExitStack, settings: str | None) -> None:
        super().__init__(cleanup, settings)
        self.dsh = cleanup.enter_context(WebDsh(self.sandbox))

    def _play(self, lines: list[Say], session: str | None) -> None:
        session, finished = session or self.dsh.create(), threading.Event()
        self.sandbox.model.script(*lines, lambda _request: finished.set())
        self.dsh.prompt(session, TASK)
        finished.wait(TURN_SECONDS)  # Asking DSH whether it is done would slow its steps.
        self.dsh.wait(session)


class Sdk(Contender):
    """Its client gets every event, and competes for the processor."""

    def __init__(self, cleanup: ExitStack, settings: str | None) -> None:
        super().__init__(cleanup, settings)
        home, env = str(self.sandbox.home.root), self.sandbox.env
        harness = DeepSeekHarness(dsh_home=home, env=env, cwd=str(self.workspace), model="deepseek-flash")
        self.dsh = cleanup.enter_context(harness)

    def _play(self, lines: list[Say], session: str | None) -> None:
        self.sandbox.model.script(*lines)
        self.dsh.run(TASK, session_id=session)


def interleaved_step_times(
    hosts: Mapping[str, Contender], workloads: Mapping[str, list[Say]]
) -> dict[tuple[str, str], list[float]]:
    """Return the step times by workload and host. The hosts take turns, each in each place."""
    times, names = defaultdict(list), list(hosts)
    for turn, (work, lines) in product(range(-WARM_UP, ROUNDS), workloads.items()):
        for name in names[turn:] + names[:turn]:
            seconds = hosts[name].step_seconds(lines)
            if turn >= 0:
                times[work, name].append(seconds)
    return times
