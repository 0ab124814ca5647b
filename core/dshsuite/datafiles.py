"""Read the YAML files that ship with a feature: its texts for the model, and its data."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec

DataT = TypeVar("DataT")


def load_yaml(path: Path, kind: type[DataT], convert: Callable[[type, Any], Any] | None = None) -> DataT:
    """Decode a YAML file as `kind`. `convert` builds the values whose types msgspec does not know."""
    return msgspec.yaml.decode(path.read_bytes(), type=kind, dec_hook=convert)


class Texts:
    """The texts of one YAML file, which is read on first use. A nested text's key is `section.name`."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __getitem__(self, key: str) -> str:
        """The text as it is written."""
        return self.templates[key]

    def fill(self, key: str, /, **values: object) -> str:
        """The text with its `{name}` fields filled in."""
        return self.templates[key].format(**values)

    @cached_property
    def templates(self) -> dict[str, str]:
        return dict(_flatten(load_yaml(self._path, dict[str, Any])))


def _flatten(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in section.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
