"""Paths as a person types them."""

import os
from pathlib import Path


def typed_path(text: str | Path) -> Path:
    """Return the absolute path with links followed. Unlike `Path`, this accepts `~nobody` and link loops."""
    return Path(os.path.realpath(os.path.expanduser(text)))  # noqa: PTH111
