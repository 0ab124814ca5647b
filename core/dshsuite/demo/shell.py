"""Commands for the stories. DSH has `pwsh` on Windows, and `bash` elsewhere."""

import sys

from dshsuite.demo.script import Say, call

SHELL = "pwsh" if sys.platform == "win32" else "bash"
PYTHON = "python" if sys.platform == "win32" else "python3"
"""The demo puts its own interpreter first on the PATH."""


def for_shell(*, bash: str, pwsh: str) -> str:
    """Return the text for this system's shell. `pwsh` may be Windows PowerShell 5.1, which has no `&&`."""
    return pwsh if SHELL == "pwsh" else bash


def run(description: str, *, bash: str, pwsh: str) -> Say:
    return call(SHELL, command=for_shell(bash=bash, pwsh=pwsh), description=description)


def run_python(description: str, arguments: str) -> Say:
    return call(SHELL, command=f"{PYTHON} {arguments}", description=description)
