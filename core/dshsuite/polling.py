"""Waits for what another process does, where nothing would announce it."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

FoundT = TypeVar("FoundT")


def poll(look: Callable[[], FoundT], timeout: float = math.inf, every: float = 0.03) -> FoundT:
    """Call `look` until its result is true or `timeout` seconds have passed, and return its last result."""
    deadline = time.monotonic() + timeout
    found = look()
    while not found and time.monotonic() < deadline:
        time.sleep(every)
        found = look()
    return found
