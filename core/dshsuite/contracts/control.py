"""What a feature's `api` is given by the panel and the CLI."""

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

    def require_writable(self) -> None:
        """Raise `Refusal` in a read-only panel and in an agent's shell."""
