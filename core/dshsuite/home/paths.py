"""Paths as a person types them."""

import os
from pathlib import Path


def typed_path(text: str | Path) -> Path:
    """Absolute, with links followed. `Path`'s own methods raise on `~nobody` and on a loop of links."""
    return Path(os.path.realpath(os.path.expanduser(text)))  # noqa: PTH111
