"""What a feature's `api` is given by the panel and the CLI."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from dshsuite.home import Home
from dshsuite.store.database import Database

if TYPE_CHECKING:
    from dshsuite.config.layered import Config
    from dshsuite.logs.index import LogIndex


class Control(Protocol):
    """A DSH home, seen from outside its engines."""

    home: Home
    readonly: bool

    @property
    def db(self) -> Database: ...

    @property
    def config(self) -> "Config[Any]": ...

    @property
    def index(self) -> "LogIndex": ...

    def cache_file(self, name: str) -> Path | None:
        """Return where a cache of this name is kept; None if the home cannot be written."""

    def require_writable(self) -> None:
        """Raise `Refusal` in a read-only panel and in an agent's shell."""
