"""Reads how a command ended, from what DSH's shell reported."""

import re

from dshsuite.contracts.checks import CheckResult
from dshsuite.features.checks.messages import ShellReport

OUTPUT_KEPT = 4_000

# A persistent shell gives the exit code only in its output.
_EXIT_LINES = {
    "bash": re.compile(r"\[Command finished with exit code (\d+)\]\Z"),
    "pwsh": re.compile(r"\[exit code: (-?\d+)\]\Z"),
}
_TIMED_OUT = "Your command timed out after "
_SHELL_ENDED = re.compile(r"The persistent \w+ shell was reset;[^\n]*\Z")


def _ends_of(output: str, errors: str) -> str:
    """Return the end of each stream, so that a flood on one does not hide the verdict on the other."""
    errors = errors[-max(OUTPUT_KEPT // 2, OUTPUT_KEPT - len(output)) :]
    return "\n".join(filter(None, (output[max(0, len(output) + len(errors) - OUTPUT_KEPT) :], errors)))


def result_of(command: str, report: ShellReport) -> CheckResult:
    output, exit_code, timed_out = report.output.rstrip(), report.exit_code, report.timed_out
    if report.is_persistent and not (report.was_refused or timed_out):
        exit_line = _EXIT_LINES[report.shell].search(output)
        if _SHELL_ENDED.search(output):
            timed_out = output.startswith(_TIMED_OUT)
        elif exit_line:
            output, exit_code = output[: exit_line.start()].rstrip(), int(exit_line[1])
        elif report.shell == "pwsh":
            exit_code = 0  # PowerShell prints an exit code only on failure.
    output = _ends_of(output, report.errors.rstrip())
    if timed_out or exit_code is None:
        return CheckResult(command=command, outcome="timeout" if timed_out else "blocked", output=output)
    return CheckResult(
        command=command, outcome="failed" if exit_code else "passed", exit_code=exit_code, output=output
    )
