"""The panel in a terminal, beside a real DSH whose sessions stream their replies."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import repeat

import psutil

from bench._figures import Figure, percentile, scratch_sandbox
from bench.panel import PANEL, Terminal
from dshsuite.client import HomeControl
from dshsuite.contracts.hosts import running_hosts
from dshsuite.demo.model import ScriptedModel
from dshsuite.demo.script import Say
from dshsuite.demo.web import WebDsh

SESSIONS = 20
DELTA_SECONDS = 0.03
WATCH_SECONDS = 10
PROBES = 40
REPLY = Say(" ".join(f"w{number:04}x" for number in range(5_000)), pause=DELTA_SECONDS, by_word=True)
_WORD = re.compile(r"w(\d{4})x")


def run() -> Iterator[Figure]:
    with scratch_sandbox() as sandbox, WebDsh(sandbox) as dsh:
        _stream(dsh, SESSIONS)
        (bare,) = _shares([psutil.Process(dsh.process.pid)], None)
    with scratch_sandbox() as sandbox:
        sandbox.install()
        sent = _time_deltas(sandbox.model)
        with WebDsh(sandbox) as dsh:
            dsh.run(dsh.create(), "Hello")
            with closing(Terminal([*PANEL, str(sandbox.home.root)])) as terminal:
                terminal.until("Done.")
                terminal.until(None, 4)
                (idle,) = _shares([terminal.process], terminal)
                yield Figure("panel at rest, watching an open session", idle, "%", at_most=1)
                _stream(dsh, SESSIONS)
                terminal.until(f"Sessions {SESSIONS + 1}")
                terminal.press("g")
                terminal.until("writing")
                engine = psutil.Process(running_hosts(HomeControl(sandbox.home))[0].engine_pid)
                processes = [terminal.process, engine, psutil.Process(dsh.process.pid)]
                panel, engine_share, host = _shares(processes, terminal)
                parts = f"panel {panel:.1f}, engine {engine_share:.1f}, DSH {host:.1f}; bare DSH {bare:.1f}"
                added = panel + engine_share + max(0, host - bare)
                yield Figure(f"{SESSIONS} streaming sessions, added to DSH", added, "%", parts, at_most=10)
                delays = [_delay(terminal, sent[-1]) for _probe in range(PROBES)]
                yield Figure("provider's delta to screen, p95", percentile(delays, 0.95), "ms", at_most=200)


def _stream(dsh: WebDsh, sessions: int) -> None:
    model = dsh.sandbox.model
    model.follow(repeat(REPLY), lambda _request: True)
    for _number in range(sessions):
        session = dsh.create()
        dsh.prompt(session, "Talk")
        while not model.of(session):  # So that the last stream is that of the top row.
            time.sleep(0.01)
    time.sleep(1)


def _time_deltas(model: ScriptedModel) -> list[dict[int, float]]:
    """Return a list that gets, for each stream, the time at which each word was sent."""
    streams: list[dict[int, float]] = []
    slowly = model._slowly

    def timed(events: Iterable[str], pause: float) -> Iterator[str]:
        streams.append(sent := {})
        for event in slowly(events, pause):
            sent.update((int(number), time.perf_counter()) for number in _WORD.findall(event))
            yield event

    model._slowly = timed  # type: ignore[method-assign]
    return streams


def _delay(terminal: Terminal, sent: dict[int, float]) -> float:
    terminal.until(None, 0.07)
    word = len(sent) + 1
    drawn = terminal.until(f"w{word:04}x")
    return 1000 * (drawn - sent[word])


def _shares(processes: list[psutil.Process], terminal: Terminal | None) -> list[float]:
    """Return each process's share of a core."""
    before = [sum(process.cpu_times()[:2]) for process in processes]
    if terminal:
        terminal.until(None, WATCH_SECONDS)
    else:
        time.sleep(WATCH_SECONDS)
    after = [sum(process.cpu_times()[:2]) for process in processes]
    return [100 * (end - start) / WATCH_SECONDS for start, end in zip(before, after, strict=True)]
