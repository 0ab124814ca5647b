"""How to start DSH, and processes that outlive their starter."""

import os
import shutil
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

from dshsuite.errors import Refusal
from dshsuite.home import Home
from dshsuite.home.files import read_json
from dshsuite.i18n import _
from dshsuite.text import one_line

BOOT_SECONDS = 60
CONSOLE_CHARACTERS = 400


def find_dsh(home: Home) -> list[str]:
    """Return the command for DSH: the one on the PATH, the one that ran last, or the one beside dshsuite."""
    on_path = _dsh_in(None)
    if on_path:
        return [on_path]
    recorded = read_json(home.suite / "launcher.json", list[str])
    if recorded and all(Path(part).is_file() for part in recorded):
        return recorded
    beside = _dsh_in(sysconfig.get_path("scripts"))
    if beside:
        return [beside]
    raise Refusal(_("No DSH is running with dshsuite, and dsh is not on the PATH. Start DSH first."))


def _dsh_in(folders: str | None) -> str | None:
    """Find `dsh`, but not in the current folder, which Windows searches and a model can write to."""
    found = shutil.which("dsh", path=folders)
    return found if found and Path(found).is_absolute() else None


def failed_start(console: Path) -> Refusal:
    """Return the refusal for a DSH that did not start, with what it printed."""
    output = console.read_text("utf-8", "replace") if console.exists() else ""
    return Refusal(_("DSH did not start: {output}", output=one_line(output, CONSOLE_CHARACTERS)))


def module_command(module: str, python: str = sys.executable) -> list[str]:
    return [python, "-I", "-X", "utf8", "-m", module]


def run_detached(home: Home, module: str, *arguments: str) -> "subprocess.Popen[bytes]":
    """Run one of our modules in a process that survives this one and its terminal."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    process = subprocess.Popen(
        [*module_command(module), *arguments],
        env=os.environ | {"DSH_HOME": str(home.root)},
        cwd=home.suite,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )
    threading.Thread(target=process.wait, daemon=True).start()  # Or it would stay as a zombie.
    return process
