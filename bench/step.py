"""What dshsuite adds to a step of the real DSH, when the model answers at once."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise
from statistics import median

import psutil

from bench._figures import Figure, scratch_sandbox
from dshsuite.control import Control
from dshsuite.control.hosts import running_hosts
from dshsuite.demo.script import Say, bash, call
from dshsuite.demo.web import TURN_SECONDS, WebDsh

ROUNDS = 15
STEPS = 30

EVERYTHING_ON = """\
budgets: {session: 1000, day: 1000, action: pause}
savings: {level: max}
reasoning: {preset: standard}
"""


class Contender:
    def __init__(self, cleanup: ExitStack, settings: str | None) -> None:
        """With None for `settings`, bare DSH."""
        self.sandbox = cleanup.enter_context(scratch_sandbox())
        if settings is not None:
            self.sandbox.install()
            self.sandbox.home.config_file.write_text(settings)
        source = "".join(f"value_{{0}}_{line} = {line}\n" for line in range(30))
        self.sandbox.workspace(files={f"f{number}.py": source.format(number) for number in range(STEPS)})
        self.dsh = cleanup.enter_context(WebDsh(self.sandbox))

    def step_seconds(self, lines: list[Say]) -> float:
        """The median time from one request to the next, in a fresh session."""
        model, session, finished = self.sandbox.model, self.dsh.create(), threading.Event()
        model.reset()
        model.script(*lines, lambda _request: finished.set())
        self.dsh.prompt(session, "Fix the files.")
        finished.wait(TURN_SECONDS)  # Asking DSH whether it is done would slow its steps.
        self.dsh.wait(session)
        return median(later.at - earlier.at for earlier, later in pairwise(model.requests))

    def engine(self) -> psutil.Process:
        return psutil.Process(running_hosts(Control(self.sandbox.home))[0].engine_pid)


def run() -> Iterator[Figure]:
    workloads = {
        "read": [call("read", file_path=f"f{n}.py") for n in range(STEPS)],
        "bash": [bash(f"wc -l f{n}.py") for n in range(STEPS)],
    }
    with ExitStack() as cleanup:
        bare = Contender(cleanup, None)
        ours = {"defaults": Contender(cleanup, ""), "all features on": Contender(cleanup, EVERYTHING_ON)}
        everyone = [bare, *ours.values()]
        for tool, lines in workloads.items():
            times: dict[Contender, list[float]] = {contender: [] for contender in everyone}
            for turn in range(-2, ROUNDS):  # Two rounds warm up, and the order rotates.
                for contender in everyone[turn % 3 :] + everyone[: turn % 3]:
                    seconds = contender.step_seconds(lines)
                    times[contender] += [seconds] * (turn >= 0)
            for name, contender in ours.items():
                ratio = median(own / base for own, base in zip(times[contender], times[bare], strict=True))
                baseline = f"bare DSH {median(times[bare]) * 1000:.1f} ms"
                yield Figure(f"a {tool} step, {name}", ratio, "×", baseline, at_most=1.10)
        yield Figure(
            "engine memory, all features on",
            ours["all features on"].engine().memory_info().rss / 1e6,
            "MB",
            at_most=70,
        )
