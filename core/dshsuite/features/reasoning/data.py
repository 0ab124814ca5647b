"""The vocabularies and texts that ship with the router. They are read when first needed."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec


@cache
def data(name: str) -> dict[str, Any]:
    return msgspec.yaml.decode(Path(__file__).with_name(f"{name}.yaml").read_bytes(), type=dict[str, Any])
