"""What dshsuite adds to a step of the real DSH, when the model answers at once."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import geometric_mean, median

from bench._figures import Figure
from bench._hosts import EVERYTHING_ON, STEPS, Contender, Sdk, Web, interleaved_step_times
from dshsuite.demo.script import bash, call

BOOTS = 11
"""Two DSH processes that are alike differ by a few percent for as long as they run."""

SETTINGS = {"bare": None, "defaults": "", "all features on": EVERYTHING_ON}
WORKLOADS = {
    "read": [call("read", file_path=f"f{number}.py") for number in range(STEPS)],
    "20 kB read": [call("read", file_path=f"big{number}.py") for number in range(STEPS // 2)],
    "failed read": [call("read", file_path=f"missing{number}.py") for number in range(STEPS)],
    "write": [call("write", file_path=f"new/{n}.md", content=f"Note {n}.\n" * 40) for n in range(STEPS)],
    "bash": [bash(f"wc -l f{number}.py") for number in range(STEPS)],
}


def run() -> Iterator[Figure]:
    yield from _in_profile(Web)
    yield from _in_profile(Sdk)


def _in_profile(profile: type[Contender]) -> Iterator[Figure]:
    ratios: dict[tuple[str, str], list[float]] = defaultdict(list)
    bare: dict[str, list[float]] = defaultdict(list)
    for _boot in range(BOOTS):
        with ExitStack() as cleanup:
            hosts = {name: profile(cleanup, text) for name, text in SETTINGS.items()}
            times = interleaved_step_times(hosts, WORKLOADS)
            memory = hosts["all features on"].engine().memory_info().rss / 1e6
        for (work, name), own in times.items():
            ratios[work, name].append(median(a / b for a, b in zip(own, times[work, "bare"], strict=True)))
            bare[work] += times[work, "bare"]
    label = profile.__name__.lower()
    for name in list(SETTINGS)[1:]:
        kinds = zip(*(ratios[work, name] for work in WORKLOADS), strict=True)
        yield _figure(f"{label}: a step, {name}", list(map(geometric_mean, kinds)), "the mean of these kinds")
        for work in WORKLOADS:
            yield _figure(f"  {work}", ratios[work, name], f"bare DSH {median(bare[work]) * 1000:.1f} ms")
    yield Figure(f"{label}: engine memory, all features on", memory, "MB", at_most=70)


def _figure(name: str, boots: list[float], baseline: str) -> Figure:
    spread = f"boots {min(boots):.2f} to {max(boots):.2f}"
    return Figure(name, median(boots), "×", f"{baseline}; {spread}", at_most=1.15)
