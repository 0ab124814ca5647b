"""The texts that the model reads, from `texts.toml`."""

import tomllib
from functools import cache
from pathlib import Path


@cache
def _templates() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def for_model(key: str, /, **values: object) -> str:
    """The text at `section.name`, filled in."""
    section, name = key.split(".")
    return _templates()[section][name].format(**values)
