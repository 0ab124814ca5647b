"""The folders in which a home's DSH keeps session logs."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from dshsuite.errors import Refusal
from dshsuite.home import Home
from dshsuite.home.files import read_text, signature

PERSISTENCE_ROW = "session-persistence-jsonl"
_HOME_PATH_CALL = re.compile(r"""dshHomePath\(\s*(['"])([^'"]*)\1\s*\)""")


def log_roots(home: Home) -> list[Path]:
    """Return the usual folder of logs, those that patch files name, and those that an adapter has seen."""
    patches = [home.patch_file, *home.root.glob(f"profiles/*/{home.patch_file.name}")]
    named = [root for patch in patches for root in _named_in(home, patch, signature(patch))]
    distinct: dict[str, Path] = {}
    for root in (home.session_logs, *named, *_seen_by_adapters(home)):
        distinct.setdefault(os.path.realpath(root), root)
    return list(distinct.values())


def session_folders(home: Home) -> list[Path]:
    """The folder of every session."""
    return sorted(folder for root in log_roots(home) for folder in root.glob("*/*") if folder.is_dir())


def _seen_by_adapters(home: Home) -> Iterator[Path]:
    """Yield the folders that adapters recorded. Only DSH can resolve relative paths and expressions."""
    for note in (home.suite / "log-roots").glob("*.json"):
        with suppress(OSError, ValueError, TypeError):
            yield Path(json.loads(note.read_bytes()))


@lru_cache(maxsize=32)
def _named_in(home: Home, patch: Path, _signature: str) -> list[Path]:
    try:
        text = read_text(patch)
        if PERSISTENCE_ROW not in text:
            return []
        from dshsuite.home.patch import inserted, parse_rows  # Slow to import, and few homes need it.

        rows = parse_rows(patch, text)
    except (OSError, Refusal):
        return []
    roots = [_root_of(home, row) for row in (*rows, *inserted(rows)) if isinstance(row, dict)]
    return [root for root in roots if root and root.is_absolute()]


def _root_of(home: Home, row: dict[str, Any]) -> Path | None:
    config = row.get("config")
    if PERSISTENCE_ROW not in f"{row.get('id')} {row.get('name')}" or not isinstance(config, dict):
        return None
    root = str(config.get("root"))
    call = _HOME_PATH_CALL.fullmatch(root)
    return home.root / call[2] if call else Path(root)
