"""A conversation of 5,000 real steps, opened, scrolled and searched in a terminal."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import cycle
from pathlib import Path
from statistics import median

from bench._figures import Figure, percentile
from bench._homes import originals
from bench.panel import PANEL, Terminal
from dshsuite.client import HomeControl
from dshsuite.client.first_run import end_first_run
from dshsuite.home import Home

STEPS = 5_000
LAST_WORDS = "lastwords"
"""They are logged as context, which no other view shows."""
ALL_READ = " turn "
"""The line below the conversation counts the turns once all are known."""
PAGE_UP = "\x1b[5~"


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as folder:
        home = Home(Path(folder))
        end_first_run(HomeControl(home))
        batches = list(_batches())
        originals()[0].write(home.root, batches)
        size = f"{sum(map(len, batches)) / 1e6:.0f} MB of events"
        firsts, wholes = [], []
        for _round in range(3):
            with closing(Terminal([*PANEL, str(home.root)])) as terminal:
                terminal.until("today")
                firsts.append(_seconds(terminal, "\r", LAST_WORDS, pause=2))
                wholes.append(firsts[-1] + _seconds(terminal, "", ALL_READ, pause=0))
        yield Figure(f"open {STEPS:,} steps, first time in a panel", median(firsts), "s", size, at_most=0.5)
        yield Figure("until its first turn can be reached", median(wholes), "s")
        with closing(Terminal([*PANEL, str(home.root)])) as terminal:
            terminal.until("today")
            _seconds(terminal, "\r", ALL_READ, pause=1)
            for name, key, presses in (("a line", "k", 200), ("a page", PAGE_UP, 100), ("a turn", "[", 50)):
                delays = [1000 * _seconds(terminal, key, "▶") for _press in range(presses)]
                yield Figure(f"scroll by {name}, p95", percentile(delays, 0.95), "ms", at_most=33)
            yield Figure("search all of it", _seconds(terminal, "/§", "matches for"), "s")
            yield Figure("memory", terminal.process.memory_info().rss / 1e6, "MB")


def _batches() -> Iterator[bytes]:
    steps = 0
    for batch in cycle(batch for original in originals() for batch in original.batches):
        yield batch
        steps += batch.count(b'{"type":"step/start"')
        if steps >= STEPS:
            break
    message = {"source": {"kind": "bench"}, "content": [{"type": "text", "text": LAST_WORDS}]}
    yield f"{json.dumps({'type': 'user/message', 'data': message})}\n".encode()


def _seconds(terminal: Terminal, keys: str, until: str, pause: float = 0.05) -> float:
    """Return the time from the keys until the text is drawn."""
    pressed = terminal.until(None, pause)
    terminal.press(keys)
    return terminal.until(until) - pressed
