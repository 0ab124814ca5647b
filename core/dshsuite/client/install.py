"""Put the adapter into a DSH home, and take it out again."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import dshsuite
from dshsuite.client import HomeControl
from dshsuite.contracts.messages import PROTOCOL
from dshsuite.errors import Refusal
from dshsuite.home import Home
from dshsuite.home.patch import Entry, Expression, PatchFile
from dshsuite.i18n import _

ENTRY_ID = "dshsuite"
ADAPTER = Path(dshsuite.__file__).with_name("adapter") / "index.mjs"
START_SECONDS = 20


def our_entry(home: Home) -> Entry:
    # An older DSH does not boot when a row's file is missing, as ours is once its environment is removed.
    is_gone = f'!process.getBuiltinModule("fs").existsSync({json.dumps(str(ADAPTER))})'
    return {
        "id": ENTRY_ID,
        "name": str(ADAPTER),
        "disabled": Expression(is_gone),
        "config": {"python": sys.executable, "home": str(home.root)},
    }


def installed_entry(home: Home) -> Entry | None:
    return PatchFile(home).find(ENTRY_ID)


def install(control: HomeControl) -> bool:
    """Returns whether the patch file changed. Nothing is written unless the engine starts."""
    control.require_writable()
    verify_engine(sys.executable)
    return PatchFile(control.home).put(our_entry(control.home))


def uninstall(control: HomeControl) -> bool:
    """Returns whether the patch file changed. Settings and history stay."""
    control.require_writable()
    return PatchFile(control.home).remove(ENTRY_ID)


def verify_engine(python: str) -> None:
    """Start an engine as the adapter does, in a scratch home, and wait for its welcome."""
    hello = {"protocol": PROTOCOL, "profile": "check", "agents": []}
    line = json.dumps({"id": 1, "topic": "Hello", "data": hello})
    with tempfile.TemporaryDirectory(prefix="dshsuite-", ignore_cleanup_errors=True) as scratch:
        try:
            run = subprocess.run(
                [python, "-I", "-X", "utf8", "-m", "dshsuite.engine", scratch],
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
