"""The verdict on a check under each of DSH's shells."""

import shutil

import pytest

from dshsuite.demo.script import call
from dshsuite.demo.web import WebDsh
from dshsuite.features.checks.messages import ShellReport
from dshsuite.features.checks.shell import result_of
from tests.graded.plans import audit, check_in, group, in_review, item, order

RESET = "The persistent {} shell was reset; the next call starts from the workspace."
OVERDUE = "Your command timed out after 300 seconds or experienced an OOM error. Below is partial output:"


@pytest.mark.parametrize(
    ("shell", "said", "outcome", "exit_code"),
    [
        ("pwsh", "", "passed", 0),
        ("pwsh", "[exit code: 2] was expected\r\n3 passed", "passed", 0),
        ("pwsh", "1 failed\n[exit code: 3]", "failed", 3),
        ("pwsh", "[Command finished with exit code 0]\n[exit code: 1]", "failed", 1),
        ("pwsh", f"[shell exited: code 0]\n{RESET.format('pwsh')}", "blocked", None),
        ("pwsh", f"{OVERDUE}\nwaiting\n{RESET.format('pwsh')}", "timeout", None),
        ("bash", "ok\n[Command finished with exit code 0]", "passed", 0),
        ("bash", "[Command finished with exit code 127]", "failed", 127),
        ("bash", "Password:", "blocked", None),
        ("bash", f"{OVERDUE}\n[Command timed out or OOM]\n{RESET.format('bash')}", "timeout", None),
    ],
)
def test_a_persistent_shell_is_taken_at_its_word(shell, said, outcome, exit_code):
    result = result_of("check", ShellReport(shell, is_persistent=True, output=said))
    assert (result.outcome, result.exit_code) == (outcome, exit_code)


@pytest.mark.parametrize("is_persistent", [True, False])
def test_a_refusal_is_no_pass(is_persistent):
    report = ShellReport("pwsh", is_persistent, "Error: denied", was_refused=True)
    assert result_of("check", report).outcome == "blocked"


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
def test_checks_under_the_real_persistent_pwsh(sandbox, model, cli):
    terminal = {"name": "@deepseek-ai/dsh-terminal-bash", "config": {"shellDialect": "pwsh"}}
    parts = [
        {"name": "@deepseek-ai/dsh-terminal"},
        terminal,
        {"name": "@deepseek-ai/dsh-tool-pwsh-persistent"},
    ]
    shell = {"id": "shell", "name": "cordis:group", "group": True, "isolate": {"terminals": True}}
    shell["config"] = [part | {"id": f"part{number}"} for number, part in enumerate(parts)]
    sandbox.install()
    sandbox.configure_plugin("preset-minimal", {"id": "minimal", "plugins": [shell]})
    cli("config", "set", "graded.nudges", 0)
    project = sandbox.workspace("it's here", {"sub/a.txt": "a"})
    plan = group(
        "Texts",
        item("Moves", check='Set-Location sub; Write-Output "in $((Get-Item a.txt).Name)" # fine'),
        item("Exits", check="if (Test-Path mended) { exit 0 }; Write-Output 'not yet'; exit 3"),
        item("Cmdlet", check="Get-Item missing.txt"),
    )
    with WebDsh(sandbox) as dsh:
        session = in_review(dsh, plan, preset="minimal", cwd=project)
        mend = call("pwsh", command="New-Item mended")
        order(
            dsh,
            session,
            "approve",
            check_in("Moves"),
            check_in("Exits"),
            mend,
            check_in("Exits"),
            check_in("Cmdlet"),
        )
        results = [check.result for check in audit(dsh, session).checks]
    assert [(result.outcome, result.exit_code) for result in results] == [
        ("passed", 0),
        ("failed", 3),
        ("passed", 0),
        ("failed", 1),
    ]
    assert [result.output.strip() for result in results[:2]] == ["in a.txt", "not yet"]
    assert "missing.txt" in model.of(session)[-1].results[-1]
