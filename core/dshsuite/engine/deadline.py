"""A time limit for a handler that does not count the time spent in the handlers that it asks."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

ResultT = TypeVar("ResultT")


class Overran(Exception):
    """The work was cancelled at its time limit."""


class Deadlines:
    """Runs work under time limits that may nest."""

    def __init__(self) -> None:
        self._innermost: dict[object, asyncio.Timeout] = {}
        """The limit in force for each task."""

    async def run(self, work: Awaitable[ResultT], seconds: float | None) -> ResultT:
        """Await `work` for at most `seconds`. Meanwhile the limit of an enclosing `run` is paused."""
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        outer = self._innermost.get(task)
        outer_end = outer.when() if outer and not outer.expired() else None
        started = loop.time()
        if outer and outer_end:
            outer.reschedule(None)
        limit = self._innermost[task] = asyncio.timeout(seconds)
        try:
            async with limit:
                return await work
        except TimeoutError:
            if limit.expired():
                raise Overran from None
            raise
        finally:
            if outer is None:
                del self._innermost[task]
            else:
                self._innermost[task] = outer
                if outer_end:
                    outer.reschedule(outer_end + loop.time() - started)
