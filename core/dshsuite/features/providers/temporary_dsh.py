"""A short-lived DSH, for what only DSH can do while none is running."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import hosts_with_engine
from dshsuite.features.providers.rows import DEEPSEEK_ROW, PROVIDERS_ROW, files_in_force, saved_config
from dshsuite.home import Home, yamltext
from dshsuite.home.entry import installed_entry, our_entry
from dshsuite.home.files import locked
from dshsuite.home.hosts import HostNote
from dshsuite.home.launcher import BOOT_SECONDS, failed_start, find_dsh
from dshsuite.polling import poll

EXIT_SECONDS = 10
LOCK_SECONDS = 120
"""How long a caller waits for the one before it."""


@contextmanager
def hosts_or_temporary_dsh(control: Control) -> Iterator[list[HostNote]]:
    """Yield the hosts whose engine is up, web first. If there is none, run one until the block ends."""
    control.require_writable()
    control.home.prepare()
    # Without the lock, a second caller could use our temporary DSH and lose it in mid-call.
    with locked(control.home.suite / "temporary-dsh.lock", LOCK_SECONDS):
        hosts = _usable_hosts(control)
        if hosts:
            yield hosts
            return
        with tempfile.TemporaryDirectory(prefix="dshsuite-", ignore_cleanup_errors=True) as scratch:
            console = Path(scratch, "console.log")
            process = _start(control.home, console)
            try:
                yield _await_host(control, process, console)
            finally:
                _stop(process)


def _usable_hosts(control: Control) -> list[HostNote]:
    """Return the usable hosts. A headless run has no credentials store and may end at any moment."""
    hosts = (host for host in hosts_with_engine(control) if host.profile != "headless")
    return sorted(hosts, key=lambda host: host.profile != "web")


def _start(home: Home, console: Path) -> "subprocess.Popen[bytes]":
    """Start DSH in the sdk profile, which opens no port and runs no scheduled task."""
    dsh = find_dsh(home)
    overlay = console.with_name("overlay.yml")
    overlay.write_text(yamltext.dump(_overlay_rows(home), indent_lists=False), encoding="utf-8")
    with console.open("wb") as output:
        return subprocess.Popen(
            [*dsh, "--profile", "sdk", "--patch", str(overlay)],
            env=os.environ | {"DSH_HOME": str(home.root)},
            cwd=console.parent,  # DSH reads the `.env` of the folder that it starts in.
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
        )


def _overlay_rows(home: Home) -> list[dict[str, Any]]:
    """Return the rows that add the adapter, unless it is installed, and the web profile's providers."""
    rows: list[dict[str, Any]] = [] if installed_entry(home) else [{"insert": [our_entry(home)]}]
    for row_id in (PROVIDERS_ROW, DEEPSEEK_ROW):
        config = saved_config(files_in_force(home, row_id)[0], row_id)
        if config:
            rows.append({"id": row_id, "config": config})
    return rows


def _await_host(control: Control, process: "subprocess.Popen[bytes]", console: Path) -> list[HostNote]:
    """Wait until the new DSH's engine is up, or refuse with what DSH printed."""
    poll(lambda: _usable_hosts(control) or process.poll() is not None, BOOT_SECONDS)
    hosts = _usable_hosts(control)
    if not hosts:
        raise failed_start(console)
    return hosts


def _stop(process: "subprocess.Popen[bytes]") -> None:
    try:
        process.communicate(timeout=EXIT_SECONDS)  # It ends when its input does.
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
