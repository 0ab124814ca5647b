"""The health of what dshsuite stores."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from dshsuite.control import Control
from dshsuite.control.health import Finding
from dshsuite.errors import Refusal
from dshsuite.i18n import _
from dshsuite.store.recovery import open_sound, set_aside_copies

LOW_SPACE_BYTES = 20_000_000


def mend_state(control: Control) -> None:
    """Read all of `state.db`, and replace it if it is damaged. On a full disk it stays as it is."""
    if not control.readonly and control.home.state_file.exists():
        with suppress(sqlite3.Error, OSError, Refusal):
            open_sound(control.home.state_file, thorough=True)
            control.db.revision()


def check_storage(control: Control) -> Iterator[Finding]:
    home = control.home
    with suppress(OSError):
        if shutil.disk_usage(home.suite).free < LOW_SPACE_BYTES:
            text = _("The disk that holds {path} is full.", path=home.suite)
            yield Finding(
                "disk", "error", text, _("Settings and check-ins cannot be saved. Free some space.")
            )
        for copy in set_aside_copies(home.state_file)[-1:]:
            text = _("state.db was damaged, and is kept as {path}. What was readable is in use.", path=copy)
            yield Finding("state", "warning", text, _("Delete the damaged copies to dismiss this."))
