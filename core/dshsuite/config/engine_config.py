"""An engine's access to the settings: it reads directly, and saves on a background thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from dshsuite.config.layered import Config
from dshsuite.config.scope import DEFAULT, Change, Scope
from dshsuite.config.section import SectionT
from dshsuite.home import Home
from dshsuite.home.files import ENGINE_LOCK_TIMEOUT

ArgumentsT = ParamSpec("ArgumentsT")
ResultT = TypeVar("ResultT")


class EngineConfig(Config[SectionT]):
    """Checks a scope's files once for each message, however many features read their settings."""

    def __init__(self, model: type[SectionT], home: Home) -> None:
        super().__init__(model, home)
        self._loop = asyncio.get_running_loop()
        self._stamps: dict[Scope, str] = {}
        self._saver = ThreadPoolExecutor(1, "settings")
        self._copier = ThreadPoolExecutor(1, "last-good")

    def stamp(self, scope: Scope = DEFAULT) -> str:
        stamp = self._stamps.get(scope)
        if stamp is None:
            if not self._stamps:  # Runs before any message that arrives from now on.
                self._loop.call_soon(self._stamps.clear)
            stamp = self._stamps[scope] = super().stamp(scope)
        return stamp

    def _later(self, job: Callable[[], None]) -> None:
        self._copier.submit(job)

    async def save(self, key: str, value: Any, scope: Scope = DEFAULT) -> Change:
        """Run `set` without blocking the loop, and return once the value is saved and in force."""
        return await self.edit(Config.set, key, value, scope)

    async def edit(
        self,
        action: Callable[Concatenate[Config[SectionT], ArgumentsT], ResultT],
        *args: ArgumentsT.args,
        **kwargs: ArgumentsT.kwargs,
    ) -> ResultT:
        """Run `action(config, ...)` after all earlier ones, on a thread that may wait for the lock."""
        job = partial(action, Config(self.model, self.home, ENGINE_LOCK_TIMEOUT), *args, **kwargs)
        try:
            return await self._loop.run_in_executor(self._saver, copy_context().run, job)
        finally:
            self._stamps.clear()
