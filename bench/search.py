"""Search: its recall beside a plain scan, and its index and keystrokes on 1,000 sessions."""

import random
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import cycle
from pathlib import Path

from bench._figures import Figure, percentile
from bench._homes import Original, originals
from bench.panel import PANEL, Terminal
from dshsuite.client import HomeControl
from dshsuite.client.first_run import end_first_run
from dshsuite.features.search.api import KINDS, Query, Search
from dshsuite.home import Home
from dshsuite.logs.passages import passages_of, readable_events
from dshsuite_tui.views.search.screen import PAGE

SESSIONS = 1_000
SAMPLES = 150
TYPED = 4
CLASSES = {
    "two-character Chinese words": (r"(?=([\u4e00-\u9fff]{2}))", 100),
    "identifiers": (r"\b(?:[a-z]+(?:[A-Z][a-z]+)+|[a-z]+(?:_[a-z]+)+)\b", 97),
    "tails of camelCase": (r"(?<=[a-z])[A-Z][a-z]{3,}\b", None),
    "file names": (r"\b[\w-]+\.(?:py|ts|go|md|json|js)\b", 97),
}
_LONG_WORD = re.compile(rb"(?<![\w\\])[A-Za-z_]{6,}\b(?!\":)")
_MARK = b"\x00"


def run() -> Iterator[Figure]:
    corpus = originals()
    texts = list(map(_text_of, corpus))
    chance = random.Random(1)
    samples = {}
    for name, (pattern, _target) in CLASSES.items():
        found = sorted({each for text in texts for each in re.findall(pattern, text)})
        samples[name] = chance.sample(found, min(SAMPLES, len(found)))
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as folder:
        yield from _recall(Home(Path(folder)), corpus, texts, samples)
    with tempfile.TemporaryDirectory(prefix="dshsuite-bench-") as folder:
        home = Home(Path(folder))
        _fill(home, corpus)
        words = [word for some in samples.values() for word in some[:TYPED]]
        yield from _speed(home, ["the error", "npm run check", *words])


def _text_of(original: Original) -> str:
    events = (event for batch in original.batches for _line, event in readable_events(batch))
    return "\n".join(each.text for event in events for each in passages_of(event) if each.kind in KINDS)


def _indexed(home: Home) -> tuple[Search, float]:
    """Return the search, and the CPU seconds that its index took."""
    control = HomeControl(home)
    end_first_run(control)
    control.index.sweep(parallel=True)
    search, started = Search(control), time.process_time()
    list(search.update())
    return search, time.process_time() - started


def _recall(
    home: Home, corpus: list[Original], texts: list[str], samples: dict[str, list[str]]
) -> Iterator[Figure]:
    ids = [original.write(home.root, original.batches).parent.name for original in corpus]
    lowered = dict(zip(ids, map(str.lower, texts), strict=True))
    search, _seconds = _indexed(home)
    for name, words in samples.items():
        scanned = {(word, id) for word in words for id, text in lowered.items() if word.lower() in text}
        found = {(word, hit.session) for word in words for hit in search.find(Query(word), None)}
        baseline = f"{len(words)} queries; a scan finds {len(scanned)}, and {len(found - scanned)} are wrong"
        share = 100 * len(found & scanned) / len(scanned)
        yield Figure(f"recall of {name}", share, "%", baseline, at_least=CLASSES[name][1])


def _fill(home: Home, corpus: list[Original]) -> None:
    """Write copies of the corpus. In each, the words that only one session has are made new words."""
    words = [set(_LONG_WORD.findall(b"".join(original.batches))) for original in corpus]
    counts = Counter(word for each in words for word in each)
    marked = [Original(original.path) for original in corpus]
    for original in marked:
        original.batches = [
            _LONG_WORD.sub(lambda word: word[0] + _MARK * (counts[word[0]] == 1), batch)
            for batch in original.batches
        ]
    for number, original in zip(range(SESSIONS), cycle(marked)):
        copy = number // len(corpus)
        suffix = bytes([97 + copy // 26, 97 + copy % 26]) if copy else b""
        original.write(home.root, (batch.replace(_MARK, suffix) for batch in original.copy(copy)))


def _speed(home: Home, queries: list[str]) -> Iterator[Figure]:
    search, seconds = _indexed(home)
    yield Figure(f"index of {SESSIONS:,} sessions, CPU", seconds, "s", at_most=25)
    size = sum(file.stat().st_size for file in home.cache.glob("search-*"))
    yield Figure("its size", size / 1e6, "MB", at_most=200)
    delays = []
    for typed in (query[:length] for query in queries for length in range(1, len(query) + 1)):
        if any(map(str.isalnum, typed)):
            started = time.perf_counter()
            search.find(Query(typed), PAGE)
            delays.append(1000 * (time.perf_counter() - started))
    baseline = f"{len(delays)} keystrokes; the slowest took {max(delays):.0f} ms"
    yield Figure("keystroke to its hits, p95", percentile(delays, 0.95), "ms", baseline, at_most=50)
    with closing(Terminal([*PANEL, str(home.root)])) as terminal:
        terminal.until("today")
        terminal.until(None, 2)
        terminal.press("\x06")
        terminal.until("Type a word")
        drawn = [delay for query in queries for delay in _typing(terminal, query)]
    yield Figure("the same, drawn in a terminal, p95", percentile(drawn, 0.95), "ms")


def _typing(terminal: Terminal, query: str) -> Iterator[float]:
    """Yield the milliseconds from each key until the table's cursor is drawn again."""
    for character in query:
        pressed = terminal.until(None, 0.06)
        terminal.press(character)
        with suppress(TimeoutError):  # Only a query without hits, such as `_`, draws no cursor.
            yield 1000 * (terminal.until("▶", 3) - pressed)
    terminal.press("\x15")
    terminal.until("Type a word")
