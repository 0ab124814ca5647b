"""The engine's view of the settings."""

import asyncio
from typing import Any

from dshsuite.config.layered import Change, Config
from dshsuite.config.scope import DEFAULT, Scope
from dshsuite.home import Home
from dshsuite.suite import Settings


class EngineConfig(Config[Settings]):
    """Looks at a scope's files once for each message, however many features read their settings."""

    def __init__(self, home: Home) -> None:
        super().__init__(Settings, home)
        self._loop = asyncio.get_running_loop()
        self._stamps: dict[Scope, str] = {}

    def stamp(self, scope: Scope = DEFAULT) -> str:
        if (stamp := self._stamps.get(scope)) is None:
            if not self._stamps:  # Runs before any message that arrives from now on.
                self._loop.call_soon(self._stamps.clear)
            stamp = self._stamps[scope] = super().stamp(scope)
        return stamp

    def set(self, key: str, value: Any, scope: Scope = DEFAULT) -> Change:
        try:
            return super().set(key, value, scope)
        finally:
            self._stamps.clear()
