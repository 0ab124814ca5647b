"""What dshsuite adds to a step of the real DSH, when the model answers at once."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise, product
from statistics import median

import psutil

from bench._figures import Figure, scratch_sandbox
from dshsuite.control import Control
from dshsuite.control.hosts import running_hosts
from dshsuite.demo.script import Say, bash, call
from dshsuite.demo.web import TURN_SECONDS, WebDsh

BOOTS = 3
"""Two DSH processes that are alike differ by a few percent for as long as they run."""
WARM_UP, ROUNDS = 2, 6
STEPS = 25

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
        "read": [call("read", file_path=f"f{number}.py") for number in range(STEPS)],
        "bash": [bash(f"wc -l f{number}.py") for number in range(STEPS)],
    }
    settings = {"bare": None, "defaults": "", "all features on": EVERYTHING_ON}
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    for _boot in range(BOOTS):
        with ExitStack() as cleanup:
            hosts = [(name, Contender(cleanup, text)) for name, text in settings.items()]
            for (tool, lines), turn in product(workloads.items(), range(-WARM_UP, ROUNDS)):
                for name, host in hosts[turn % 3 :] + hosts[: turn % 3]:
                    seconds = host.step_seconds(lines)
                    if turn >= 0:
                        times[tool, name].append(seconds)
            memory = hosts[-1][1].engine().memory_info().rss / 1e6
    for tool, name in product(workloads, list(settings)[1:]):
        bare = times[tool, "bare"]
        ratio = median(own / base for own, base in zip(times[tool, name], bare, strict=True))
        yield Figure(
            f"a {tool} step, {name}", ratio, "×", f"bare DSH {median(bare) * 1000:.1f} ms", at_most=1.10
        )
    yield Figure("engine memory, all features on", memory, "MB", at_most=70)
