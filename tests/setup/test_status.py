"""`status`, `completions`, and what the CLI leaves unloaded."""

import subprocess
import sys

import pytest

from dshsuite.cli.commands import commands
from tests.support import eventually


def test_status_is_one_line_with_todays_cost(web, cli):
    web.run(web.create(), "Hello")
    eventually(lambda: cli("status", "--json").json["today"]["cost"])
    line = cli("status").out
    assert line.count("\n") == 1
    assert "today $" in line or "today <$" in line


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completions_name_every_command(cli, shell):
    script = cli("completions", shell).out
    assert [name for name in commands() if name not in script] == []


def test_no_command_imports_textual():
    loads_every_command = "import sys, dshsuite.cli; dshsuite.cli.main(['completions', 'bash'])"
    program = f"{loads_every_command}; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0
