"""Which sessions have a log, and which had one that has been deleted."""

import re
from collections.abc import Iterable, Mapping
from glob import escape
from pathlib import Path

from msgspec import Struct

from dshsuite.home import Home
from dshsuite.home.log_roots import log_roots
from dshsuite.logs.follow import newest_generation

_ESCAPE = re.compile("~([0-9A-F]{4})")


class Census(Struct, frozen=True):
    logged: dict[str, str]
    """The folder of logs in which each session has its log."""
    deleted: list[str]


def take_census(home: Home, seen_in: Mapping[str, str]) -> Census:
    """Compare the logs with where they were last seen. Raises `OSError` if a folder cannot be read.

    A log counts as deleted only if it is nowhere, and its old folder of logs is still in use. One that
    is missing or empty may have been moved or unmounted.
    """
    logged: dict[str, str] = {}
    in_use = set()
    for root in dict.fromkeys((*map(str, log_roots(home)), *seen_in.values())):
        for workspace in _subfolders(Path(root)):
            in_use.add(root)
            for folder in _with_log(_subfolders(workspace)):
                logged.setdefault(_session_of(folder.name), root)
    deleted = [session for session, root in seen_in.items() if session not in logged and root in in_use]
    return Census(logged, deleted)


def root_holding(home: Home, session: str) -> str | None:
    """Return the folder of logs that holds this session's log."""
    holding = (root for root in log_roots(home) if _with_log(root.glob(f"*/{escape(session)}")))
    return next(map(str, holding), None)


def _subfolders(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.is_dir()] if folder.is_dir() else []


def _with_log(folders: Iterable[Path]) -> list[Path]:
    return [folder for folder in folders if newest_generation(str(folder))]


def _session_of(folder: str) -> str:
    """Return the session id in a folder's name, in which DSH escapes UTF-16 code units."""
    units = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), folder)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
