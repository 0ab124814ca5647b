"""An isolated copy beside `git worktree add`, and its merge beside git's."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from bench._figures import Figure, Unavailable
from bench.checkpoints import make_tree
from dshsuite.client import HomeControl
from dshsuite.features.isolation import api
from dshsuite.features.isolation.making import make_copy
from dshsuite.features.isolation.settings import IsolationSettings
from dshsuite.home import Home
from dshsuite.home.copies import CopyRecord

FILES = 10_000
CHANGED = 100
ROUNDS = 3


def run() -> Iterator[Figure]:
    if not shutil.which("git"):
        raise Unavailable("git is not installed")
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as name:
        folder = Path(name)
        project, control = folder / "project", HomeControl(Home(folder / "dsh"))
        files = make_tree(project, FILES)[:: FILES // CHANGED]
        control.home.prepare()
        for command in ("init -q", "add .", "commit -qm Start", "repack -qad --window=0"):
            git(project, *command.split())
        copy = partial(make_copy, control.home, project=str(project), settings=IsolationSettings())
        pairs = [
            (
                seconds(partial(copy, f"session-{number}")),
                seconds(partial(git, project, "worktree", "add", "-q", str(folder / f"tree{number}"))),
            )
            for number in range(ROUNDS)
        ]
        ours, theirs = map(median, zip(*pairs, strict=True))
        baseline = f"{ours:.2f} s, git worktree add {theirs:.2f} s"
        yield Figure(f"a copy of {FILES:,} files", ours / theirs, "×", baseline, at_most=2)

        record = copy("session-0")
        for root in (Path(record.folder), folder / "tree0"):
            for file in files:
                with (root / file.relative_to(project)).open("ab") as opened:
                    opened.write(b"# changed\n")
        ours = seconds(partial(merge, control, record))
        git(project, "checkout", "-q", ".")
        theirs = seconds(partial(git, folder / "tree0", "commit", "-qam", "Work"))
        theirs += seconds(partial(git, project, "merge", "-q", "tree0"))
        baseline = f"{ours:.2f} s, git commit and merge {theirs:.2f} s"
        yield Figure(f"preview and merge of {CHANGED} of them", ours / theirs, "×", baseline)


def merge(control: HomeControl, record: CopyRecord) -> None:
    assert len(api.merge(control, api.plan(control, record)).merged) == CHANGED


def git(folder: Path, *arguments: str) -> None:
    options = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0")
    subprocess.run(["git", *options, *arguments], cwd=folder, check=True)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
