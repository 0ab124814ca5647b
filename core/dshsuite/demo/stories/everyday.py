"""Ordinary work: one session that keeps going with a subagent, one that plans, and one that is done."""

from collections.abc import Iterator
from itertools import cycle

from dshsuite.demo.script import Say, bash, call
from dshsuite.demo.stage import Stage

ROUNDS = 300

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

API = {
    "upload.py": UPLOAD,
    "tests/test_upload.py": TEST,
    "README.md": "# api\n\nUploads are retried three times.\n",
}


def probes(count: int) -> Iterator[Say]:
    """Looking around, never twice in the same way."""
    words = cycle(("sleep", "store", "attempt", "upload", "search", "timeout", "index"))
    for number in range(count):
        yield call("grep", pattern=f"{next(words)}.{{0,{number + 1}}}")


def play(stage: Stage) -> None:
    notes = stage.open("Explain the retry policy", "api", API)
    answer = Say("An upload is tried three times, a tenth of a second apart.")
    stage.act(notes, "How are uploads retried?", [call("read", file_path="upload.py"), answer], pace=0.3)

    planning = stage.open(
        "Plan the search rewrite", "docs-site", {"search.js": "export const search = () => [];\n"}
    )
    stage.dsh.command(planning, "/plan")
    survey = [
        call("glob", pattern="**/*.js"),
        call("read", file_path="search.js"),
        call("grep", pattern="search"),
    ]
    stage.act(
        planning,
        "Plan a move to an index that is built ahead of time.",
        [*survey, *probes(40), Say("The index should be built with the site.")],
    )

    flaky = stage.open("Fix flaky upload test", "api", API)
    errand = "List every caller of upload()."
    search = [call("grep", pattern=r"upload\("), call("read", file_path="tests/test_upload.py")]
    stage.model.follow(
        stage.paced([*search, *probes(24), Say("One caller, in the tests.")]),
        lambda asked: errand in asked.user_text,
    )
    investigation = [
        call("read", file_path="tests/test_upload.py"),
        call("grep", pattern="sleep"),
        call("read", file_path="upload.py"),
        bash("wc -l upload.py tests/*.py", "Size up the code"),
    ]
    delegation = call("subagent", description="search call sites", prompt=errand)
    ending = Say("The test races a fixed sleep; it should poll instead.")
    stage.act(
        flaky,
        "test_upload fails about once in ten runs. Find out why.",
        [delegation, *investigation, *probes(ROUNDS), ending],
    )
