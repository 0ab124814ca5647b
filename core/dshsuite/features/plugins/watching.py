"""Notices saves in a plugin's folder."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from pathlib import Path

from watchfiles import awatch

from dshsuite.errors import Refusal
from dshsuite.features.plugins.package import walk
from dshsuite.home.files import signature

QUIET_MS = 25
"""A build or an editor writes several times in a row."""
RECHECK_MS = 2_000
POLL_SECONDS = 0.5

Stamp = dict[Path, str]
"""A signature for each file and folder, which changes when it does."""


def stamp(folder: Path) -> Stamp:
    with suppress(Refusal):
        return {path: signature(path) for path in (folder, *walk(folder))}
    return {}


async def saves(folder: Path, seen: Stamp) -> AsyncIterator[None]:
    """Yield each time that the folder changes. `seen` is the state to compare the first look with."""
    while True:
        before, seen = seen, stamp(folder)
        if seen != before:
            yield
        # Watch each folder by itself: a recursive watch would include all of node_modules.
        folders = [*filter(Path.is_dir, seen)] or [next(filter(Path.is_dir, folder.parents))]
        watch = awatch(
            *folders, recursive=False, step=QUIET_MS, rust_timeout=RECHECK_MS, yield_on_timeout=True
        )
        try:
            async with aclosing(watch):
                async for _changes in watch:
                    before, seen = seen, stamp(folder)
                    if seen != before:
                        yield
                        if _folders(seen) != _folders(before):
                            break
        except FileNotFoundError:
            continue
        except (OSError, RuntimeError):  # The system has no watch left.
            await asyncio.sleep(POLL_SECONDS)


def _folders(stamped: Stamp) -> set[tuple[Path, str]]:
    """Return the folders with their inodes. A folder that is deleted and made again needs a new watch."""
    return {(path, mark.partition(":")[0]) for path, mark in stamped.items() if path.is_dir()}
