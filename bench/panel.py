"""The panel in a terminal, on large homes, beside a Textual app with one table and a footer."""

import fcntl
import json
import os
import pty
import random
import select
import shutil
import subprocess
import sys
import tempfile
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import psutil

from bench._figures import Figure, percentile
from bench._homes import Original, append, originals
from dshsuite.client import HomeControl
from dshsuite.client.first_run import end_first_run
from dshsuite.client.sessions import list_sessions
from dshsuite.home import Home
from dshsuite.i18n import phrase
from dshsuite.store.journal import Journal
from dshsuite_tui.feed import QUIET_AFTER_SECONDS

PANEL = [str(Path(sys.executable).with_name("dshsuite-tui")), "--home"]
BARE_APP = """
from textual.app import App
from textual.widgets import DataTable, Footer

class Bare(App):
    def compose(self):
        yield DataTable()
        yield Footer()

    def on_mount(self):
        self.query_one(DataTable).add_columns("state")
        self.query_one(DataTable).add_row("ended")

Bare().run()
"""
STATUS = "from dshsuite.cli import main; main(['status'])"
WATCH_SECONDS = 20
WORKING = 20
STEP_SECONDS = 2.5
SESSION_STEPS = 30


class Terminal:
    def __init__(self, command: list[str]) -> None:
        self._master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (40, 120))
        self.started = time.perf_counter()
        self.process = psutil.Popen(
            command, stdin=slave, stdout=slave, stderr=slave, env={"TERM": "xterm-256color"}
        )
        os.close(slave)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def press(self, key: str) -> None:
        os.write(self._master, key.encode())

    def until(self, text: str | None, seconds: float = 30) -> float:
        """When `text` was drawn. With None, lets the program run for `seconds`."""
        deadline, drawn = time.perf_counter() + seconds, b""
        while (left := deadline - time.perf_counter()) > 0:
            if select.select([self._master], [], [], left)[0]:
                drawn = drawn[-200:] + os.read(self._master, 1 << 16)
                if text and text.encode() in drawn:
                    return time.perf_counter()
        if text:
            raise TimeoutError(f"{text} was never drawn")
        return deadline

    def share_of_a_core(self) -> float:
        before = sum(self.process.cpu_times()[:2])
        self.until(None, WATCH_SECONDS)
        return 100 * (sum(self.process.cpu_times()[:2]) - before) / WATCH_SECONDS


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as folder:
        home, corpus = Home(Path(folder)), originals()
        end_first_run(HomeControl(home))
        _add_sessions(home, corpus, 1_000)
        yield from _start(home)
        _add_sessions(home, corpus, 9_000)
        yield from _run_large(home, max(corpus, key=lambda original: len(original.batches)))
        yield from _first_index(home)


def _add_sessions(home: Home, corpus: list[Original], sessions: int) -> None:
    """Old ones, and short so that they fit on any disk. They are indexed, and the caches filled."""
    for number, original in zip(range(sessions), cycle(corpus)):
        log = original.write(
            home.root, [*islice(original.copy(number % 90), SESSION_STEPS), _event("turn/end")]
        )
        os.utime(log, (0, time.time() - 3e6))
    subprocess.run(
        [PANEL[0].removesuffix("-tui"), "usage", "--home", home.root], capture_output=True, check=True
    )


def _start(home: Home) -> Iterator[Figure]:
    rounds = [
        (_first_rows([*PANEL, str(home.root)]), _first_rows([sys.executable, "-c", BARE_APP]), _pulse(home))
        for _round in range(15)
    ]
    ours, bare, pulse = map(median, zip(*rounds, strict=True))
    yield Figure(
        "first rows of 1,000 sessions", ours / bare, "×", f"{ours:.2f} s; bare {bare:.2f} s", at_most=1.65
    )
    yield Figure("dshsuite status", pulse / bare, "×", f"{pulse:.2f} s", at_most=0.5)


def _first_rows(command: list[str]) -> float:
    with closing(Terminal(command)) as terminal:
        seconds = terminal.until("ended") - terminal.started
        terminal.until(None, 0.5)  # A first start fills its caches.
    return seconds


def _pulse(home: Home) -> float:
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", STATUS], env={"DSH_HOME": str(home.root)}, check=True, capture_output=True
    )
    return time.perf_counter() - started


def _run_large(home: Home, original: Original) -> Iterator[Figure]:
    with closing(Terminal([*PANEL, str(home.root)])) as terminal:
        terminal.until("today")
        terminal.until(None, 5)
        yield Figure("idle, with 10,000 sessions", terminal.share_of_a_core(), "%", at_most=0.5)
        delays = _journal_delays(terminal, home, _first_listed(home), [QUIET_AFTER_SECONDS + 0.5] * 6)
        yield Figure("journal entry to a resting screen, worst of 6", max(delays), "ms", at_most=150)
        yield Figure("key to repaint, p95", percentile(_repaints(terminal, 100), 0.95), "ms", at_most=33)
        with _working(home, original) as newest:
            terminal.until(None, 3)
            terminal.press("g")
            baseline = f"logs and journal written as by a step every {STEP_SECONDS} s"
            yield Figure(f"{WORKING} of them working", terminal.share_of_a_core(), "%", baseline, at_most=10)
            delays = _journal_delays(terminal, home, newest, [0.1] * 40)
            yield Figure("journal entry to screen, p95", percentile(delays, 0.95), "ms", at_most=150)
        yield Figure("memory", terminal.process.memory_info().rss / 1e6, "MB", at_most=120)
        terminal.press("5p]]]")
        terminal.until(None, 5)
        megabytes = terminal.process.memory_info().rss / 1e6
        yield Figure("memory with the Usage view by session", megabytes, "MB", at_most=120)


def _first_index(home: Home) -> Iterator[Figure]:
    shutil.rmtree(home.cache)
    with closing(Terminal([*PANEL, str(home.root)])) as terminal:
        terminal.until("reading logs")
        terminal.until(None, 0.1)
        yield Figure(
            "key to repaint during a first index, p95", percentile(_repaints(terminal, 25), 0.95), "ms"
        )


def _first_listed(home: Home) -> str:
    return list_sessions(HomeControl(home), priced=False)[0].id


def _repaints(terminal: Terminal, presses: int) -> Iterator[float]:
    for _press in range(presses):
        pressed = terminal.until(None, 0.05)
        terminal.press("j")
        yield 1000 * (terminal.until("▶") - pressed)


def _journal_delays(terminal: Terminal, home: Home, session: str, pauses: list[float]) -> Iterator[float]:
    journal, chance = Journal(HomeControl(home).db), random.Random(1)
    for pause in pauses:
        text = f"probe-{chance.random():.6f}"
        recorded = terminal.until(None, pause + chance.uniform(0, 0.2))
        journal.record(session, "route", phrase("{text}", text=text))
        yield 1000 * (terminal.until(text) - recorded)


@contextmanager
def _working(home: Home, original: Original) -> Iterator[str]:
    """Sessions whose locks are held and whose logs grow. Gives the id of the one that is listed first."""
    logs, stopped = [], threading.Event()

    def work() -> None:
        journal = Journal(HomeControl(home).db)
        for step, log in enumerate(cycle(logs)):
            if stopped.wait(STEP_SECONDS / WORKING):
                return
            usage = {"inputTokens": 900, "cacheReadTokens": 50 * step, "outputTokens": 200}
            source = {"provider": "deepseek-official", "model": "deepseek-flash"}
            append(
                log, [_event("assistant/message", turn=1, step=step, usage=usage, message={"source": source})]
            )
            journal.record(log.parent.name, "route", phrase("step {step}", step=step))

    with ExitStack() as locks:
        for _session in range(WORKING):
            logs.append(original.write(home.root, [_event("turn/start")], createdAt=time.time() * 1000))
            fcntl.flock(locks.enter_context(logs[-1].with_name("session.lock").open("w")), fcntl.LOCK_EX)
        (worker := threading.Thread(target=work)).start()
        locks.callback(worker.join)
        locks.callback(stopped.set)
        yield logs[-1].parent.name


def _event(kind: str, **data: object) -> bytes:
    at = 0 if kind == "turn/end" else time.time() * 1000
    return f"{json.dumps({'type': kind, 'time': at, 'data': data})}\n".encode()
