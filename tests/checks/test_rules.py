"""What counts as work and as a claim, which check is offered, and how a record changes."""

import pytest

from dshsuite.contracts.checks import CheckResult, WorkEvidence
from dshsuite.contracts.hooks import TurnStopping
from dshsuite.features.checks.claims import claims_success
from dshsuite.features.checks.messages import ShellReport
from dshsuite.features.checks.paths import folder_of_check, is_more_than_prose
from dshsuite.features.checks.record import CheckRecord
from dshsuite.features.checks.shell import result_of
from dshsuite.features.checks.suggestions import PYTHON, suggest, suite_command
from dshsuite.features.checks.tables import SessionChecks


@pytest.mark.parametrize(
    ("reply", "is_claim"),
    [
        ("All tests pass.", True),
        ("Done! The test suite is now green.", True),
        ("I did not touch the tests. All 12 tests passed, 0 failed", True),
        ("修好了，测试全部通过。", True),
        ("Not all tests pass.", False),
        ("3 tests passed, 2 failed.", False),
        ("The tests don't pass.", False),
        ("To make the tests pass, change line 3.", False),
        ("测试没有通过", False),
        ("The function subtracts the percentage.", False),
    ],
)
def test_a_claim_is_told_from_a_report_of_failure(reply, is_claim):
    assert claims_success(reply) is is_claim


def test_giving_up_takes_a_line_of_its_own_with_a_reason():
    assert TurnStopping("I tried.\r\n**BLOCKED:** no key\r\n").blocked == "no key"
    for reply in ("I was not BLOCKED: it works", "```\nBLOCKED: a log line\n```", "BLOCKED:"):
        assert TurnStopping(reply).blocked is None


def test_prose_and_caches_are_no_work():
    work = ["a.py", "requirements.txt", "docs/conf.py", "Makefile", "tests/data.txt"]
    others = ["README.md", "LICENSE", "docs/a.txt", "a/__pycache__/b.pyc", ".pytest_cache/v/x"]
    assert list(filter(is_more_than_prose, work + others)) == work


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"Makefile": "test: build\n", "Cargo.toml": ""}, "make test"),
        ({"package.json": '{"scripts": {"test": "vitest"}}', "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": '{"scripts": {"test": "echo no test && exit 1"}}'}, None),
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, "uv run python -m pytest -q"),
        ({"test_a.py": "import unittest"}, f"{PYTHON} -m unittest"),
        ({"go.mod": ""}, "go test ./..."),
        ({"notes.md": ""}, None),
    ],
)
def test_files_suggest_a_check(tmp_path, files, command):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert suggest(tmp_path, []) == command


def test_only_a_plain_run_of_all_tests_is_taken_from_history():
    assert suite_command("uv run pytest -q 2>&1 | tail -20") == "uv run pytest -q"
    for command in ("pytest -k price", "pytest; touch x", "pytest || true", "npm test | tail; touch x"):
        assert suite_command(command) is None


def test_a_flood_on_stderr_does_not_hide_the_end_of_stdout():
    report = ShellReport("bash", False, "x" * 9_000 + "\n1 failed", "warning\n" * 9_000, exit_code=1)
    assert "1 failed" in result_of("make test", report).output


def test_a_check_runs_in_the_folder_it_was_set_for_only_within_one_repository(control, tmp_path):
    shop = tmp_path.resolve() / "shop"
    (shop / ".git").mkdir(parents=True)
    workspace = str(shop / "src" / "api")
    assert folder_of_check(control.home, workspace, shop) == str(shop)
    assert folder_of_check(control.home, workspace, shop.parent) is None


def after_run(outcome, output=""):
    record, result = (
        CheckRecord("make test"),
        CheckResult(command="make test", outcome=outcome, output=output),
    )
    record.take_run(result, WorkEvidence(), at=5)
    return record


def test_a_pass_stops_counting_with_the_next_turn_and_a_failure_is_not_cleared_by_another_command():
    record = after_run("passed")
    assert record.status.is_success
    record.is_due = True
    assert (record.status.is_success, record.status.outcome) == (False, None)

    changed = after_run("failed").for_command("make check")
    assert (changed.status.phase, changed.ran_at) == ("due", 0)
    assert after_run("failed").for_command(None).status is None


def test_stored_output_holds_no_secret(control):
    control.home.prepare()
    stored = SessionChecks(control.db)
    stored.save("a", after_run("failed", "password=hunter2hunter2"))
    assert stored.of("a").result.output == "password=[redacted]"
