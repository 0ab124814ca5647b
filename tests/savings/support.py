"""Files, logs and a stand-in for the store."""

from pathlib import Path

from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping.pipeline import Pipeline
from dshsuite.features.savings.shaping.result import Result


def source(count=120, name="value"):
    return [
        f"    {name}_{number} = compute({name}_{number - 1}, factor={number * 7})" for number in range(count)
    ]


def as_read(lines, offset=1, limit=None, path="/proj/app.py"):
    shown = lines[offset - 1 :][:limit]
    last = offset + len(shown) - 1
    footer = (
        f"(End of file - total {len(lines)} lines)"
        if last == len(lines)
        else f"(Showing lines {offset}-{last} of {len(lines)}. Use offset={last + 1} to continue.)"
    )
    body = "\n".join(f"{number}: {line}" for number, line in enumerate(shown, offset))
    return f"<path>{path}</path>\n<type>file</type>\n<content>\n{body}\n\n{footer}\n</content>"


def chatter(count, word="step"):
    return [f"{word} {number}: copied shard {number * 37} to the staging area" for number in range(count)]


def _around(passing, failure, verdict):
    lines = [passing.format(number) for number in range(300)]
    return [*lines[:150], *chatter(80), *failure, *chatter(80, "later"), *lines[150:], verdict], [
        *failure,
        verdict,
    ]


RUNS = {
    "pytest": _around(
        "tests/test_api.py::test_error_case_{} PASSED                     [ 40%]",
        [
            "tests/test_api.py::test_refund FAILED                            [ 50%]",
            "________________________________ test_refund ________________________________",
            "    def test_refund():",
            ">       assert refund(order) == 12",
            "E       assert 11 == 12",
            "tests/test_api.py:88: AssertionError",
        ],
        "========================= 1 failed, 300 passed in 2.31s =========================",
    ),
    "jest": _around(
        "  ✓ renders row {} (3 ms)",
        [
            "FAIL src/cart.test.ts",
            "  ● cart › adds tax",
            "    Expected: 12",
            "    Received: 11",
            *(f"      at frame{depth} (src/cart.ts:{depth}:9)" for depth in range(12)),
        ],
        "Tests:       1 failed, 300 passed, 301 total",
    ),
    "go test": _around(
        "--- PASS: TestRow{} (0.00s)",
        ["    cart_test.go:41: total = 11, want 12", "--- FAIL: TestTax (0.00s)"],
        "FAIL\texample.com/shop\t0.412s",
    ),
    "cargo": _around(
        "test rows::row_{} ... ok",
        [
            "error[E0308]: mismatched types",
            " --> src/cart.rs:4:18",
            "thread 'cart::tax' panicked at src/cart.rs:9:5:",
            "  left: 11",
            " right: 12",
        ],
        "test result: FAILED. 300 passed; 1 failed; 0 ignored",
    ),
    "tsc": _around(
        "node_modules/@types/package{}/index.d.ts",
        ["src/cart.ts(4,7): error TS2322: Type 'string' is not assignable to type 'number'."],
        "Found 1 error in src/cart.ts:4",
    ),
}
"""By command: the lines of a failing run, and those that must survive."""


class Agent:
    """Feeds one pipeline, a step for each call."""

    def __init__(self, workspace=None, **settings):
        self.settings = SavingsSettings.model_validate(settings)
        self.pipeline = Pipeline(self, workspace)
        self.originals = {}
        self.has_room = True
        self.key = 0
        self.change = None

    def next_original(self):
        return Path(f"/outputs/{self.key}.txt")

    def keep(self, result, reduction, settings):
        self.originals[reduction.original] = result.text
        return self.has_room or not reduction.original

    def recall(self, path):
        return None

    def is_suspended(self, rule):
        return False

    def gets(self, tool, text, /, **arguments):
        self.key += 1
        self.pipeline.next_step()
        self.change = self.pipeline.shape(
            Result(self.key, tool, arguments, text, cwd="/proj"), self.settings
        ).change
        return getattr(self.change, "text", text)

    def reads(self, lines, path="/proj/app.py", **window):
        return self.gets("read", as_read(lines, path=path, **window), file_path=path, **window)

    def runs(self, command, lines):
        return self.gets("bash", "\n".join(lines), command=command)

    def thinks(self):
        self.pipeline.next_step()
