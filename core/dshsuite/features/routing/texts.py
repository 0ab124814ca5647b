"""Everything that routing says to a model."""

from pathlib import Path

import yaml

TEXTS: dict[str, str] = yaml.load(
    Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"),
    getattr(yaml, "CSafeLoader", yaml.SafeLoader),
)


def text(name: str, /, **values: object) -> str:
    return TEXTS[name].format(**values)
