"""How long one result takes to shape and store, and whether memory stays bounded."""

import gc
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import psutil

from bench._figures import Figure, percentile
from dshsuite.features.savings.account import Account
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.originals import Originals
from dshsuite.features.savings.recorder import ReductionRecorder
from dshsuite.features.savings.result import Result
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping.pipeline import Pipeline
from dshsuite.features.savings.shaping.reduction import Reduction
from dshsuite.home import Home
from dshsuite.store.database import Database

SIZE, ROUNDS, RESULTS = 50_000, 200, 10_000

Call = tuple[str, dict[str, object], str]


def _lines(size: int, seed: int, form: str) -> list[str]:
    numbers = random.Random(seed)
    return [form.format(numbers.getrandbits(20)) for _line in range(size // len(form.format(10**5)))]


def _read(path: str, lines: list[str]) -> Call:
    body = "\n".join(f"{number}: {line}" for number, line in enumerate(lines, 1))
    ending = f"(End of file - total {len(lines)} lines)"
    return (
        "read",
        {"file_path": path},
        f"<path>{path}</path>\n<type>file</type>\n<content>\n{body}\n\n{ending}\n</content>",
    )


def first_read(size: int, number: int) -> Call:
    return _read(
        f"/proj/{number}.py", _lines(size * 7 // 8, number, "    total += weigh(parcel_{}, express)")
    )


def changed_read(size: int, number: int) -> Call:
    lines = _lines(size * 7 // 8, 0, "    total += weigh(parcel_{}, express)")
    lines[number * 37 % len(lines)] = f"    changed = {number}"
    return _read("/proj/app.py", lines)


def test_run(size: int, number: int) -> Call:
    lines = _lines(size, number, "tests/test_api.py::test_error_{} PASSED        [ 50%]")
    return (
        "bash",
        {"command": "pytest -v"},
        "\n".join([*lines, "E   assert 1 == 2", "1 failed", "[exit code: 1]"]),
    )


def build_log(size: int, number: int) -> Call:
    lines = _lines(size, number, "cc -O2 -c src/unit_{}.c -o build/unit.o")
    lines[len(lines) // 2] = "src/unit.c:4:2: error: unknown type name"
    return "bash", {"command": "make"}, "\n".join([*lines, "[exit code: 2]"])


def diff(size: int, number: int) -> Call:
    lines = _lines(size, number, "+    total += weigh(parcel_{}, express)")
    return "bash", {"command": "git diff"}, "\n".join(["diff --git a/a b/a", "@@ -0,0 +1 @@", *lines])


def search(size: int, number: int) -> Call:
    return (
        "bash",
        {"command": "rg -n weigh"},
        "\n".join(_lines(size, number, "src/rates.py:{}:  total += weigh(parcel)")),
    )


def small(_size: int, number: int) -> Call:
    return "bash", {"command": "git rev-parse HEAD"}, f"{number:040}\n"


KINDS = (first_read, changed_read, test_run, build_log, diff, search)


class Session:
    """The engine's own pipeline, store and ledger, in a home of their own."""

    def __init__(self, home: Home) -> None:
        home.prepare()
        db = Database(home.state_file)
        self.originals = Originals(db, home)
        self._recorder = ReductionRecorder(Account(Ledger(db), "bench", time.time), self.originals)
        self._pipeline = Pipeline(self._recorder, None)
        self._settings = SavingsSettings(originals_mb=20)
        self._numbers = count(1)

    def milliseconds(self, kind: Callable[[int, int], Call], size: int) -> float:
        """CPU time to shape and remember a result. The ledger is written after that."""
        number = next(self._numbers)
        result = Result(number, *kind(size, number), cwd="/proj")
        self._pipeline.next_step()
        self._pipeline.next_step()
        started = time.process_time()
        change = self._pipeline.shape(result, self._settings).change
        reduction = change if isinstance(change, Reduction) else None
        is_stored = reduction and (
            not reduction.original
            or self.originals.write(reduction.original, result.text, self._settings.originals_bytes)
        )
        elapsed = time.process_time() - started
        if reduction and is_stored:
            self._recorder.book(result, reduction, self._settings)
        return elapsed * 1000


def run() -> Iterator[Figure]:
    gc.freeze()
    with tempfile.TemporaryDirectory() as folder:
        process = psutil.Process()
        session, resident = Session(Home(Path(folder) / "long")), [process.memory_info().rss]
        for _half in range(2):
            for number in range(RESULTS // 2):
                session.milliseconds(KINDS[number % len(KINDS)], 4_000)
            resident.append(process.memory_info().rss)
        early = f"{(resident[1] - resident[0]) / 1e6:.1f} MB over the first half"
        yield Figure(
            f"memory growth over {RESULTS:,} results",
            (resident[2] - resident[0]) / 1e6,
            "MB",
            early,
            at_most=15,
        )
        yield Figure("originals kept, with a limit of 20 MB", session.originals.size / 1e6, "MB", at_most=20)
        yield Figure(
            "a small result, median",
            percentile((session.milliseconds(small, 0) for _round in range(ROUNDS)), 0.5),
            "ms",
        )
        for kind in KINDS:
            session, name = Session(Home(Path(folder) / kind.__name__)), kind.__name__.replace("_", " ")
            times = [session.milliseconds(kind, SIZE) for _round in range(ROUNDS)]
            median = percentile(times, 0.5)
            yield Figure(
                f"{name} of 50 kB, p99", percentile(times, 0.99), "ms", f"median {median:.2f} ms", at_most=5
            )
            tenfold = percentile((session.milliseconds(kind, 10 * SIZE) for _round in range(9)), 0.5)
            yield Figure("  at ten times the size", tenfold / median, "×", at_most=15)
