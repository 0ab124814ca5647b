"""Where things are in a DSH home."""

import os
from pathlib import Path
from typing import Self
from urllib.parse import quote

from msgspec import Struct

from dshsuite.home.private import keep_private


class Home(Struct, frozen=True):
    """A DSH home. Our own files are under `suite`."""

    root: Path

    @classmethod
    def locate(cls, explicit: Path | None = None) -> Self:
        """The given folder, else `$DSH_HOME`, else `~/.dsh`."""
        chosen = explicit or Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh")
        return cls(Path(os.path.expanduser(chosen)).absolute())  # noqa: PTH111 - pathlib raises on `~nobody`

    @property
    def patch_file(self) -> Path:
        return self.root / "cordis.patch.yml"

    @property
    def session_logs(self) -> Path:
        return self.root / "sessions"

    @property
    def suite(self) -> Path:
        return self.root / "suite"

    @property
    def config_file(self) -> Path:
        return self.suite / "config.yaml"

    @property
    def session_configs(self) -> Path:
        return self.suite / "sessions"

    @property
    def state_file(self) -> Path:
        return self.suite / "state.db"

    @property
    def bell(self) -> Path:
        """Written after a request is committed, to wake the engines."""
        return self.suite / "bell"

    @property
    def hosts(self) -> Path:
        return self.suite / "hosts"

    @property
    def background(self) -> Path:
        """The lock, patch file and output of the background DSH."""
        return self.suite / "background"

    @property
    def panels(self) -> Path:
        """A lock for each open panel."""
        return self.suite / "panels"

    @property
    def gaps(self) -> Path:
        """The times at which each session ran without the engine."""
        return self.suite / "gaps"

    @property
    def origins(self) -> Path:
        """The route that each rerouted session would use without us."""
        return self.suite / "origins"

    @property
    def workers(self) -> Path:
        return self.suite / "workers"

    @property
    def reach(self) -> Path:
        """The places that models have been able to write to."""
        return self.suite / "reach"

    @property
    def cache(self) -> Path:
        return self.suite / "cache"

    @property
    def copies(self) -> Path:
        """Isolated copies of projects. They lie outside `suite`, as models write there."""
        return self.root / "isolated"

    @property
    def copy_records(self) -> Path:
        return self.suite / "copies"

    @property
    def comparisons(self) -> Path:
        return self.suite / "comparisons"

    @property
    def themes(self) -> Path:
        return self.suite / "themes"

    @property
    def engine_logs(self) -> Path:
        return self.suite / "logs"

    def session_config(self, session: str) -> Path:
        return self.session_configs / f"{quote(session, safe='')}.yaml"

    def prepare(self) -> None:
        """Create our folder, and keep all of it private to the user."""
        self.suite.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.session_configs.mkdir(mode=0o700, exist_ok=True)
        keep_private(self.suite)
