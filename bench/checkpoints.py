"""Checkpoints beside a shadow git directory, and what they add to a step of the real DSH."""

import os
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from itertools import count, cycle, islice, pairwise
from pathlib import Path
from statistics import median

from bench._figures import Figure, Unavailable
from bench._hosts import STEPS, TASK, Web, interleaved_step_times
from dshsuite.demo.script import ModelRequest, Say, bash, call
from dshsuite.features.checkpoints.recorder import Recorder
from dshsuite.features.checkpoints.settings import CheckpointLimits
from dshsuite.features.checkpoints.store import CheckpointStore, store_file
from dshsuite.home import Home
from dshsuite.trees.workspace import WorkspaceFolder

REPOSITORY = Path(__file__).parents[1]
LARGE_TREE = 50_000
FILES_A_FOLDER = 10
ROUNDS = 3
SETTLE_SECONDS = 1.1
"""Both read a file again if it was changed just before a snapshot, git for up to a second."""

PROJECT_FILES = 500
TIMED_STEPS = 10
REPLY_SECONDS = 1
SETTINGS = {"bare": None, "off": "checkpoints: {enabled: false}", "on": ""}
WORKLOADS = {
    "read": [call("read", file_path=f"f{number}.py") for number in range(TIMED_STEPS)],
    "write": [
        call("write", file_path=f"new/{n}.md", content=f"Note {n}.\n" * 40) for n in range(TIMED_STEPS)
    ],
    "bash echo": [bash(f"echo $RANDOM >> f{number}.py") for number in range(TIMED_STEPS)],
    "bash sed": [bash(f"sed -i '1i # edited' f{number}.py") for number in range(TIMED_STEPS)],
}


def run() -> Iterator[Figure]:
    if not shutil.which("git"):
        raise Unavailable("git is not installed")
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        yield from beside_git("this repository", small, copy_repository(small), later_at_most=0.5)
        yield from beside_git(f"{LARGE_TREE:,} files", large, make_tree(large, LARGE_TREE), later_at_most=1)
        yield from steps_in_dsh()
        yield from large_tree_in_dsh(large)


def tracked_files() -> list[str]:
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=REPOSITORY, capture_output=True, check=True).stdout
    return [name for name in os.fsdecode(listed).split("\0") if (REPOSITORY / name).is_file()]


def copy_repository(root: Path) -> list[Path]:
    names = tracked_files()
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, root / name)
    return [root / name for name in names if name.endswith(".py")]


def make_tree(root: Path, size: int) -> list[Path]:
    """This repository's source files over and over, each copy made different by a line."""
    sources = [(REPOSITORY / name).read_bytes() for name in tracked_files() if name.endswith(".py")]
    files = []
    for number, source in enumerate(islice(cycle(sources), size)):
        folder = root / f"package{number // 500}" / f"module{number // FILES_A_FOLDER}"
        folder.mkdir(parents=True, exist_ok=True)
        files.append(folder / f"file{number}.py")
        files[-1].write_bytes(b"# %d\n%b" % (number, source))
    return files


def beside_git(label: str, root: Path, files: list[Path], later_at_most: float) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as scratch:
        home = Home(Path(scratch, "dsh"))
        home.prepare()
        time.sleep(SETTLE_SECONDS)
        shadow = ShadowGit(Path(scratch, "shadow"), root)
        folder = WorkspaceFolder.at(root, home)
        with closing(CheckpointStore(store_file(home, folder.root))) as store:
            recorder = Recorder(store, folder, CheckpointLimits())
            own, git = cpu_seconds(recorder.walk), cpu_seconds(shadow.snapshot)
            yield ratio(f"{label}: first snapshot, CPU", own * 1000, git * 1000, "ms", 0.4)
            edits = count()
            for changed in (0, 1, 100):
                pairs = []
                for _round in range(ROUNDS):
                    for file in files[:: len(files) // 100][:changed]:
                        file.write_bytes(b"%b# edit %d\n" % (file.read_bytes(), next(edits)))
                    pairs.append((cpu_seconds(recorder.walk), cpu_seconds(shadow.snapshot)))
                own, git = (median(times) * 1000 for times in zip(*pairs, strict=True))
                yield ratio(f"{label}: {changed} changed, CPU", own, git, "ms", later_at_most)
            sizes = disk_bytes(store.file.parent) / 1e6, disk_bytes(shadow.folder) / 1e6
            yield ratio(f"{label}: disk, after all of these", *sizes, "MB", 0.7)


class ShadowGit:
    def __init__(self, folder: Path, root: Path) -> None:
        self.folder, self._root = folder, root
        settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        self._env = os.environ | settings | {"GIT_DIR": str(folder), "GIT_WORK_TREE": str(root)}
        self._git("init", "--template=")

    def snapshot(self) -> None:
        self._git("add", "-A")
        self._git("write-tree")

    def _git(self, *arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=self._root, env=self._env, capture_output=True, check=True)


def cpu_seconds(work: Callable[[], object]) -> float:
    """Return the CPU time of the programs that `work` runs, or if there are none, its own."""
    own, children = time.process_time(), children_seconds()
    work()
    return children_seconds() - children or time.process_time() - own


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def disk_bytes(folder: Path) -> int:
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*"))


def ratio(name: str, own: float, git: float, unit: str, at_most: float) -> Figure:
    return Figure(name, own / git, "×", f"{own:.1f} {unit}; git {git:.1f} {unit}", at_most=at_most)


def steps_in_dsh() -> Iterator[Figure]:
    with ExitStack() as cleanup:
        hosts = {name: Web(cleanup, text) for name, text in SETTINGS.items()}
        for host in hosts.values():
            make_tree(host.workspace, PROJECT_FILES - 2 * STEPS)
        times = interleaved_step_times(hosts, WORKLOADS)

    def against(work: str, baseline: str) -> float:
        pairs = zip(times[work, "on"], times[work, baseline], strict=True)
        return median(own / other for own, other in pairs)

    for work in WORKLOADS:
        off = f"{against(work, 'off'):.2f}× dshsuite with checkpoints off"
        name = f"{PROJECT_FILES} files: a {work} step, against bare DSH"
        yield Figure(name, against(work, "bare"), "×", off, at_most=None if work == "read" else 1.25)


def large_tree_in_dsh(large: Path) -> Iterator[Figure]:
    with ExitStack() as cleanup:
        host = Web(cleanup, "")
        host.step_seconds(WORKLOADS["read"])
        alone = host.step_seconds(WORKLOADS["read"])

        session, model = host.dsh.create(large), host.sandbox.model
        model.reset()
        model.follow([bash("touch first")], lambda request: request.session == session)
        model.follow(WORKLOADS["read"], lambda request: request.session != session)
        host.dsh.prompt(session, TASK)
        host.dsh.run(host.dsh.create(), TASK)
        host.dsh.wait(session)
        saved_at = model.of(session)[-1].at
        beside = gaps([each for each in model.requests if each.session != session and each.at < saved_at])
        baseline = f"alone {alone * 1000:.1f} ms; the longest of {len(beside)}: {max(beside) * 1000:.0f} ms"
        yield Figure("another session's step, during a first snapshot", median(beside) / alone, "×", baseline)

        def after_a_reply(_request: ModelRequest) -> Say:
            time.sleep(REPLY_SECONDS)
            return bash("touch first")

        waits = []
        for chosen in (session, host.dsh.create()):
            waits.append(host.step_seconds([after_a_reply] * ROUNDS, chosen) - REPLY_SECONDS)
        name = f"{LARGE_TREE:,} files: a command after a reply of {REPLY_SECONDS} s"
        yield Figure(name, waits[0] * 1000, "ms", f"in {2 * STEPS} files {waits[1] * 1000:.0f} ms")


def gaps(requests: list[ModelRequest]) -> list[float]:
    return [later.at - earlier.at for earlier, later in pairwise(requests)]
