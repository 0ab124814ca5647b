"""The actions and read models that span features, shared by the panel and the CLI."""

import os
import sqlite3
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dshsuite.errors import Refusal, UsageError
from dshsuite.home import Home
from dshsuite.i18n import _
from dshsuite.store.database import Database
from dshsuite.store.recovery import SelfRepairingDatabase, open_repaired

if TYPE_CHECKING:
    from dshsuite.config.layered import Config
    from dshsuite.logs.index import LogIndex


def require_home(home: Home) -> None:
    """Raise `UsageError` if the home that the user named does not exist."""
    if not home.root.is_dir():
        raise UsageError(_("There is no DSH home at {path}.", path=home.root))


class HomeControl:
    """A DSH home, seen from outside its engines. Each part is loaded when first used."""

    def __init__(self, home: Home, *, readonly: bool = False) -> None:
        self.home = home
        self._in_agent_shell = bool(os.environ.get("DSH_SHELL"))
        self.readonly = readonly or self._in_agent_shell

    def require_writable(self) -> None:
        """Raise `Refusal` in a read-only panel and in an agent's shell."""
        if self._in_agent_shell:
            raise Refusal(_("In an agent's shell dshsuite only reads. Run this in your own terminal."))
        if self.readonly:
            raise Refusal(_("This panel is read-only."))

    @cached_property
    def db(self) -> Database:
        path = self.home.state_file
        if self._can_write(self.home.suite) and not self.readonly:
            with suppress(OSError, sqlite3.Error):  # The disk is full, or on Windows the file is in use.
                open_repaired(path, thorough=False)
            return SelfRepairingDatabase(path)
        if os.access(self.home.suite, os.W_OK):
            return Database(path)
        from dshsuite.store.snapshot import DatabaseSnapshot

        return DatabaseSnapshot(path) if path.exists() else Database(None)

    @cached_property
    def config(self) -> "Config[Any]":
        from dshsuite.config.layered import Config
        from dshsuite.settings import Settings

        return Config(Settings, self.home)

    @cached_property
    def index(self) -> "LogIndex":
        from dshsuite.logs.index import INDEX_FILE, LogIndex

        return LogIndex(Database(self.cache_file(INDEX_FILE)), self.home)

    def cache_file(self, name: str) -> Path | None:
        """Return where a cache of this name is kept; None if the home cannot be written."""
        return self.home.cache / name if self._can_write(self.home.cache) else None

    def _can_write(self, folder: Path) -> bool:
        """Create `folder` and return whether it is writable. A home that does not exist is not created."""
        if not self.home.root.is_dir():
            return False
        try:
            self.home.prepare()
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError:
            return False
        return os.access(folder, os.W_OK)
