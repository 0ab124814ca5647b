"""Everything that routing says to a model."""

from pathlib import Path

import msgspec

TEXTS = msgspec.yaml.decode(Path(__file__).with_suffix(".yaml").read_bytes(), type=dict[str, str])


def text(name: str, /, **values: object) -> str:
    return TEXTS[name].format(**values)
