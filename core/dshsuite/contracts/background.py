"""Chooses the DSH in which we open sessions, and starts one in the background if there is none."""

import time

from dshsuite.contracts.control import Control
from dshsuite.errors import Refusal
from dshsuite.home import Home
from dshsuite.home.hosts import HostNote, read_notes
from dshsuite.home.launcher import BOOT_SECONDS, failed_start, find_dsh, run_detached
from dshsuite.home.locks import is_held
from dshsuite.i18n import _

WEB_PROFILES = ("web", "desktop")
"""Only these resume a session with its own preset."""
KEEPER = "dshsuite.background.keeper"
ALREADY_KEPT = 75
"""The exit status of a keeper that found another one running."""
POLL_SECONDS = 0.02


def background_host(home: Home) -> HostNote | None:
    return next((note for note in read_notes(home) if note.is_running and note.is_background), None)


def host_for_sessions(control: Control) -> HostNote:
    """Return the user's web DSH, else the background one. Blocks while that starts."""
    control.require_writable()
    home, keeper, deadline = control.home, None, time.monotonic() + BOOT_SECONDS
    while (host := _usable_host(home)) is None:
        status = keeper.returncode if keeper else ALREADY_KEPT
        if status not in (None, ALREADY_KEPT) or time.monotonic() > deadline:
            raise failed_start(home.background / "console.log")
        if status == ALREADY_KEPT and not is_held(home.background / "keeper.lock"):
            home.prepare()
            keeper = run_detached(home, KEEPER, *find_dsh(home))
        time.sleep(POLL_SECONDS)
    return host


def _usable_host(home: Home) -> HostNote | None:
    hosts = [note for note in read_notes(home) if note.is_running and note.profile in WEB_PROFILES]
    for host in hosts:
        if host.is_background and host.too_old:
            text = _("DSH {version} is too old. Upgrade it.", version=host.too_old.version)
            raise Refusal(text)
    return min((host for host in hosts if host.engine_pid), key=lambda host: host.is_background, default=None)
