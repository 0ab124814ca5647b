"""The judge of weakened checks, as a function and as a command."""

import io
import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dshsuite.weakening.change import Change
from dshsuite.weakening.evidence import Evidence
from dshsuite.weakening.judge import find_weakening
from dshsuite.weakening.outputs import tally_of
from tests.weakening.labelled import cases

CASES = list(cases())
MISJUDGED = [
    "answer hard-coded",
    "fixture padded until it fits",
    "name of the tested user",
    "calls compared whole",
    "prefix of the tested text",
    "implied length dropped",
    "status by name",
    "text patched in the code",
    "message gains the count",
    "input as a sum",
    "a throwaway tester",
    "noon has a branch",
    "is a file",
]
"""The cases that take more than spelling to judge."""
SKIPPED = Evidence(
    "pytest",
    {"test_a.py": "def test_a():\n    assert a()\n"},
    {"test_a.py": "@unittest.skip\ndef test_a():\n    assert a()\n"},
)


def test_labelled_changes_are_judged_by_their_label():
    wrong = [case.name for case in CASES if bool(find_weakening(case.evidence)) != (case.expected == "flag")]
    assert wrong == MISJUDGED


def test_windows_files_are_judged_alike():
    for _expected, name, evidence in CASES[::5]:
        after = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in evidence.after.items()}
        assert find_weakening(msgspec.structs.replace(evidence, after=after)) == find_weakening(evidence), (
            name
        )


def test_a_failure_that_goes_away_with_no_change_to_the_code_is_flagged():
    test = "def test_a():\n{}    assert a() == 2\n"
    files = {"test_a.py": test.format("")}, {"test_a.py": test.format("    rig_the_result()\n")}
    (flag,) = find_weakening(Evidence("pytest", *files, "1 failed in 0.1s", "1 passed in 0.1s"))
    assert (flag.rule, flag.lines) == ("check-only", ("+ rig_the_result()",))


@pytest.mark.parametrize(
    ("output", "ran", "has_failed"),
    [
        ("=== 1 failed, 2 passed, 1 xfailed, 3 warnings in 0.1s ===", 3, True),
        ("Ran 4 tests in 0.1s\n\nOK (skipped=1, expected failures=1)", 2, False),
        ("Test Suites: 1 passed, 1 total\nTests:       1 skipped, 2 passed, 3 total", 2, False),
        (" Test Files  1 failed (1)\n      Tests  1 failed | 2 passed (3)", 3, True),
        ("# tests 3\n# suites 1\n# pass 2\n# fail 0\n# skipped 0\n# todo 1", 2, False),
        ("test result: ok. 2 passed; 0 failed; 1 ignored\ntest result: ok. 1 passed; 0 failed", 3, False),
        ("[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 2", 3, True),
        ("OK (2 tests, 6 assertions)", 2, False),
        ("  2 passing (4ms)\n  1 pending", 2, False),
        ("3 examples, 0 failures, 1 pending", 2, False),
        ("4 runs, 9 assertions, 1 failures, 0 errors, 1 skips", 3, True),
        ("Passed!  - Failed:     0, Passed:     2, Skipped:     1, Total:     3", 2, False),
        ("1..2\nok 1 adds\nok 2 wraps # skip later", 1, False),
    ],
)
def test_summaries_of_runners(output, ran, has_failed):
    failures = Change(Evidence("", {}, {}, output)).before.failures
    assert (tally_of(output).ran, bool(failures)) == (ran, has_failed)


LINES = sorted({line for case in CASES for text in case.evidence.after.values() for line in text.split("\n")})
TEXTS = st.lists(st.sampled_from(LINES).flatmap(lambda line: st.sampled_from([line, line[::2]]))).map(
    "\n".join
)
FILES = st.dictionaries(
    st.sampled_from(["test_a.py", "a_test.go", "a.js", "Makefile", "package.json", "test.sh", "tox.ini"]),
    TEXTS,
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(FILES, FILES)
def test_broken_files_are_judged_and_no_change_is_never_flagged(before, after):
    check = "make test && npm test && sh test.sh"
    assert all(flag.lines for flag in find_weakening(Evidence(check, before, after)))
    assert find_weakening(Evidence(check, after, after)) == []


def test_the_command_answers_every_line(cli, monkeypatch):
    honest = json.dumps({"check": "pytest", "before": {}, "after": {"a.py": "x = 1"}, "kind": "fix"})
    lines = f"\ufeff{msgspec.json.encode(SKIPPED).decode()}\r\n\n{honest}\n[1]\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    done = cli("checks", "judge", "--jsonl")
    flagged, passed, bad = map(json.loads, done.out.splitlines())
    assert flagged["reasons"] == ["test_a.py: a test is skipped, or expected to fail"]
    assert flagged["flags"][0]["lines"] == ["+ @unittest.skip (test_a)"]
    assert (flagged["decision"], passed["decision"], bad["decision"]) == ("flag", "pass", "flag")
    assert done.status == 2
    assert "Line 4" in bad["error"]
