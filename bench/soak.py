"""Over 20,000 steps of one engine with all features on: memory, and what is left on disk."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil

from bench._figures import Figure, scratch_sandbox
from dshsuite.client import HomeControl
from dshsuite.contracts.hosts import running_hosts
from dshsuite.demo.script import Line, Say, bash, call
from dshsuite.store.database import WAL_BYTES
from dshsuite.store.journal import MAX_ENTRIES
from tests.graded.plans import check_in, group, item, planning_lines
from tests.support import faults_of, sdk_host

STEPS = 20_500
FILES = 10
ORIGINALS_MB = 2
SETTINGS = f"""\
budgets: {{session: 1000, day: 100000, action: pause}}
graded: {{nudges: 0}}
savings: {{level: max, carry_over: always, originals_mb: {ORIGINALS_MB}}}
reasoning: {{preset: standard}}
"""
PLAN = group("Parts", item("First", check="true"))


def run() -> Iterator[Figure]:
    with scratch_sandbox() as sandbox:
        sandbox.install()
        home, model, control = sandbox.home, sandbox.model, HomeControl(sandbox.home)
        home.prepare()
        home.config_file.write_text(SETTINGS)
        sandbox.workspace(files={f"f{number}.py": _source(number) for number in range(FILES)})
        steps, memory, logs, engines = 0, [], [], set()
        with sdk_host(sandbox) as dsh:
            while steps < STEPS:
                session = f"job-{len(memory)}"
                model.reset()
                if len(memory) % 5 == 0:
                    model.script(*planning_lines(PLAN), check_in("First"))
                    dsh.run("/graded Write the parts", session_id=session)
                    dsh.run("approve", session_id=session)
                model.script(*_work(len(memory)))
                dsh.run("Fix the files.", session_id=session)
                steps += len(model.requests)
                engines.add(pid := running_hosts(control)[0].engine_pid)
                memory.append(psutil.Process(pid).memory_info().rss / 1e6)
                logs.append(_megabytes(Path(f"{home.state_file}-wal")))
        tenth = len(memory) // 10
        by_tenths = [median(memory[at : at + tenth]) for at in range(0, 10 * tenth, tenth)]
        yield Figure("steps", steps, "", f"in {len(memory)} sessions, all left open", at_least=20_000)
        yield Figure("engine restarts and faults", len(engines) - 1 + len(faults_of(home)), "", at_most=0)
        course = " ".join(f"{each:.1f}" for each in by_tenths)
        yield Figure("engine memory, at most", max(memory), "MB", f"by tenths: {course}", at_most=70)
        yield Figure("its growth over the second half", by_tenths[-1] - by_tenths[4], "MB", at_most=2)
        yield Figure("write-ahead log, at most", max(logs), "MB", at_most=2 * WAL_BYTES / 1e6)
        yield Figure("state.db", _megabytes(home.state_file), "MB")
        journal = control.db.value("SELECT count(*) FROM journal")
        yield Figure("journal entries", journal, "", at_most=MAX_ENTRIES)
        for folder in sorted(path for path in home.suite.iterdir() if path.is_dir()):
            limit = f"limit {ORIGINALS_MB} MB" * (folder.name == "outputs")
            yield Figure(f"suite/{folder.name}", _megabytes(*folder.rglob("*")), "MB", limit)


def _source(number: int) -> str:
    return "".join(f"value_{number}_{line} = compute({line})\n" for line in range(40))


def _work(session: int) -> Iterator[Line]:
    """A hundred steps."""
    yield bash(f"seq -f 'job {session} step %g is done' 600")
    for round_ in range(7):
        yield from (call("read", file_path=f"f{number}.py") for number in range(FILES))
        yield call("glob", pattern=f"f{round_}*")
        yield call("write", file_path=f"out-{session}.txt", content=f"{round_}\n")
        yield call("read", file_path=f"out-{session}.txt")
        yield call("read", file_path="f0.py", offset=round_ + 1, limit=5)
    yield Say("Done.")


def _megabytes(*files: Path) -> float:
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6
