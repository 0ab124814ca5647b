"""Ordinary work: a session that is done, and two that keep going, so that keys can switch their models."""

from collections.abc import Iterator
from itertools import chain, count, islice

from dshsuite.demo.script import Say, call
from dshsuite.demo.shell import run_python
from dshsuite.demo.stage import Stage

UPLOAD = '''\
import time


def upload(store, name, data, attempts=3):
    """Put `data` into the store, and wait until it can be read back."""
    for attempt in range(attempts):
        store.put(name, data)
        time.sleep(0.1)
        if store.get(name) == data:
            return attempt + 1
    raise TimeoutError(name)
'''

TEST = """\
from upload import upload


def test_upload(store):
    assert upload(store, "a", b"1") == 1
"""

RUN_TESTS = """\
import sys, time

for size in 0, 1, 512, 4096, 65536, 1048576:
    for store in "memory", "disk", "s3", "gcs", "azure", "sftp":
        for case in "upload", "retry", "resume":
            print(f"tests/test_upload.py::test_{case}[{store}-{size}] PASSED", flush=True)
    time.sleep(0.7)
print(f"===== 108 passed, seed {sys.argv[1]} =====")
"""
"""Prints what a test runner would."""

API = {
    "upload.py": UPLOAD,
    "tests/test_upload.py": TEST,
    "test.py": RUN_TESTS,
    "README.md": "# api\n\nUploads are retried three times.\n",
}

TODOS = [
    {"content": "Read the test", "status": "completed"},
    {"content": "Make it fail on purpose", "status": "in_progress"},
    {"content": "Wait for the store, not the clock", "status": "pending"},
]
FINDING = (
    "That order passed too. `upload` sleeps a tenth of a second and then reads the file back, so a slow "
    "store would fail it. I will try the tests in another order."
)


def _searching(*words: str) -> Iterator[Say]:
    while True:
        yield from (call("grep", pattern=word) for word in words)


def _testing_and_searching() -> Iterator[Say]:
    for seed, look in zip(count(1), _searching("sleep", "attempts", "store.get", "TimeoutError")):
        yield Say(FINDING) + run_python("Run the tests in another order", f"test.py {seed}")
        yield look


def play_later(stage: Stage) -> None:
    notes = stage.open("Explain the retry policy", "api", API)
    answer = Say("An upload is tried three times, a tenth of a second apart.")
    stage.act(notes, "How are uploads retried?", [call("read", file_path="upload.py"), answer], pace=0.3)

    planning = stage.open_endless(
        "Plan the search rewrite", "docs-site", {"search.js": "export const search = () => [];\n"}
    )
    stage.dsh.command(planning, "/plan")
    survey = [call("glob", pattern="**/*.js"), call("read", file_path="search.js")]
    task = "Plan a move to an index that is built ahead of time."
    stage.act(planning, task, chain(survey, _searching("search", "index", "export", "fetch")), pace=6)


def play(stage: Stage) -> None:
    flaky = stage.open_endless("Fix flaky upload test", "api", API)
    errand = "List every caller of upload()."
    search = islice(_searching(r"upload\(", "import upload", "upload as"), 24)
    stage.model.follow(
        stage.paced([*search, Say("One caller, in the tests.")]), lambda asked: errand in asked.user_text
    )
    opening = [
        call("todo_write", todos=TODOS) + run_python("Run the tests", "test.py 0"),
        call("subagent", description="search call sites", prompt=errand),
        call("read", file_path="upload.py"),
    ]
    stage.act(
        flaky,
        "test_upload fails about once in ten runs. Find out why.",
        chain(opening, _testing_and_searching()),
        pace=1,
    )
