"""Put the adapter into a DSH home, and take it out again."""

import json
import subprocess
import sys
import tempfile

from dshsuite.client import HomeControl
from dshsuite.contracts.messages import PROTOCOL
from dshsuite.errors import Refusal
from dshsuite.home.entry import ENTRY_ID, our_entry
from dshsuite.home.launcher import module_command
from dshsuite.home.patch import PatchFile
from dshsuite.i18n import _

START_SECONDS = 20


def install(control: HomeControl) -> bool:
    """Add the adapter to the patch file if an engine can start. Returns whether the file changed."""
    control.require_writable()
    verify_engine(sys.executable)
    return PatchFile(control.home).put(our_entry(control.home))


def uninstall(control: HomeControl) -> bool:
    """Remove the adapter from the patch file, and keep settings and history. Returns whether it changed."""
    control.require_writable()
    return PatchFile(control.home).remove(ENTRY_ID)


def verify_engine(python: str) -> None:
    """Start an engine as the adapter does, in a scratch home, and wait for its welcome."""
    hello = {"protocol": PROTOCOL, "profile": "check", "agents": []}
    line = json.dumps({"id": 1, "topic": "Hello", "data": hello})
    with tempfile.TemporaryDirectory(prefix="dshsuite-", ignore_cleanup_errors=True) as scratch:
        try:
            run = subprocess.run(
                [*module_command("dshsuite.engine", python), scratch],
                input=f"{line}\n".encode(),
                capture_output=True,
                cwd=scratch,
                timeout=START_SECONDS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Refusal(_("The engine does not start: {error}", error=error)) from None
    if b'{"re":1,"data"' not in run.stdout:
        reason = (run.stderr or run.stdout).decode(errors="replace").strip().rpartition("\n")[2]
        raise Refusal(
            _(
                "The engine does not start with {python} -I: {reason}. "
                "Install dshsuite with pipx, with uv or in a virtual environment.",
                python=python,
                reason=reason,
            )
        )
