"""Paths as a person types them, and as the adapter names them."""

import os
from pathlib import Path
from urllib.parse import quote


def typed_path(text: str | Path) -> Path:
    """Return the absolute path with links followed. Unlike `Path`, this accepts `~nobody` and link loops."""
    return Path(os.path.realpath(os.path.expanduser(text)))  # noqa: PTH111


def adapter_file(folder: Path, session: str) -> Path:
    """Return a session's file in a folder that the adapter writes. It must match `sessionFile` there."""
    name = quote(session, safe="!'()")
    return folder / f"{name}.json"
