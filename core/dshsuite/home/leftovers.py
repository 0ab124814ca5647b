"""The files that the adapter keeps for each session, which are of no use once its log is gone."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from dshsuite.home import Home

GRACE_SECONDS = 7 * 86_400
"""A new session has no log yet, and a deleted one may be put back."""

_ESCAPE = re.compile("~([0-9A-F]{4})")


def prune_session_files(home: Home, now: float) -> None:
    files = [path for folder in (home.origins, home.workers, home.gaps) for path in folder.glob("*.json")]
    if not (old := list(_older_than(now - GRACE_SECONDS, files))):
        return
    logged = {_session_of(folder.name) for folder in home.session_logs.glob("*/*")}
    if logged.isdisjoint(unquote(path.stem) for path in files):
        return  # DSH may have been told to keep its logs elsewhere.
    for path in old:
        if unquote(path.stem) not in logged:
            with suppress(OSError):
                path.unlink()


def _older_than(moment: float, files: list[Path]) -> Iterator[Path]:
    for path in files:
        with suppress(OSError):
            if path.stat().st_mtime < moment:
                yield path


def _session_of(folder: str) -> str:
    """DSH escapes the UTF-16 code units of an id."""
    units = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), folder)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
