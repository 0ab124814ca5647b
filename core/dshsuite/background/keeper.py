"""Runs the background DSH, with `DSH_HOME` set and the command for DSH as its arguments."""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from dshsuite.client import HomeControl
from dshsuite.contracts.background import ALREADY_KEPT, background_host
from dshsuite.errors import LockHeld, Refusal
from dshsuite.features.queue.api import BackgroundSessions, wake_dispatcher
from dshsuite.home import Home, yamltext
from dshsuite.home.entry import ENTRY_ID, installed_entry, our_entry
from dshsuite.home.files import locked, write_atomically
from dshsuite.home.launcher import BOOT_SECONDS
from dshsuite.home.private import open_private

OPTIONS = ("--host", "127.0.0.1", "--port", "0", "--no-open")
LOCK_SECONDS = 0.2
CHECK_SECONDS = 5
EXIT_SECONDS = 10


def overlay_rows(home: Home, storage: Path) -> list[dict[str, Any]]:
    """Return the patch rows that let a second web profile run beside the user's."""
    entry = our_entry(home)
    return [
        *([] if installed_entry(home) else [{"insert": [entry]}]),
        {"id": ENTRY_ID, "config": entry["config"] | {"isBackground": True}},
        # DSH overwrites its stored workspaces whole, so two processes would lose each other's.
        {"id": "storage-json", "config": {"root": str(storage)}},
        {"id": "schedule", "disabled": True},
    ]


def run_dsh(home: Home, command: list[str]) -> int:
    """Run DSH until it ends, and return its exit status."""
    overlay, storage = home.background / "overlay.yml", home.background / "storages"
    with (
        open_private(home.background / "console.log", "wb") as console,
        # DSH reads the `.env` of the folder that it starts in, and its sandbox may write there.
        tempfile.TemporaryDirectory(prefix="dshsuite-", ignore_cleanup_errors=True) as empty,
    ):
        try:
            write_atomically(overlay, yamltext.dump(overlay_rows(home, storage), indent_lists=False))
            process = subprocess.Popen(
                [*command, "--profile", "web", "--patch", str(overlay), *OPTIONS],
                cwd=empty,
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                start_new_session=True,  # So that we outlive the end of its process group.
            )
        except (OSError, Refusal) as error:
            console.write(str(error).encode())
            return 1
        status = _watch(home, process)
    shutil.rmtree(storage, ignore_errors=True)
    return status


def _watch(home: Home, process: "subprocess.Popen[bytes]") -> int:
    """Wait for DSH to end. Only its engine would end it, so do that if it stays without one."""
    deadline = time.monotonic() + BOOT_SECONDS
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(CHECK_SECONDS)
        host = background_host(home)
        if host and host.engine_pid:
            deadline = time.monotonic() + BOOT_SECONDS
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        return process.wait(EXIT_SECONDS)
    process.kill()
    return process.wait()


def keep(control: HomeControl, command: list[str]) -> bool:
    """Run DSH, and return whether it ended in good order. If not, have its sessions resumed."""
    sessions = BackgroundSessions(control.db)
    with locked(control.home.background / "keeper.lock", LOCK_SECONDS):
        earlier = sessions.hosts()
        has_ended_well = run_dsh(control.home, command) == 0
        if has_ended_well:
            sessions.forget_hosts(sessions.hosts() - earlier)
    if not has_ended_well:
        wake_dispatcher(control)
    return has_ended_well


def main() -> int:
    control = HomeControl(Home.locate())
    control.home.background.mkdir(mode=0o700, exist_ok=True)
    try:
        return 0 if keep(control, sys.argv[1:]) else 1
    except LockHeld:
        return ALREADY_KEPT


if __name__ == "__main__":
    sys.exit(main())
