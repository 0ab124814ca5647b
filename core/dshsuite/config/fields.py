"""Every setting of a model, for a screen that lists them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dshsuite.config.section import Section, choices

SECRET: dict[str, Any] = {"writeOnly": True}
"""The `json_schema_extra` of a field that holds a secret."""


@dataclass(frozen=True)
class Setting:
    key: str
    help: str
    """In English: pass it through `_`."""
    choices: tuple[Any, ...]
    shared: bool
    """Whether it applies to all sessions, so that only the top level of `config.yaml` may set it."""
    is_secret: bool
    """Whether its value is shown only in part, so that it can be replaced but not edited."""


def settings_of(model: type[Section], prefix: str = "", shared: bool = False) -> Iterator[Setting]:
    for name, field in model.model_fields.items():
        kind = field.annotation
        if isinstance(kind, type) and issubclass(kind, Section):
            yield from settings_of(kind, f"{prefix}{name}.", shared or kind.shared)
        else:
            allowed = (True, False) if kind is bool else choices(kind)
            text, is_secret = " ".join((field.description or "").split()), field.json_schema_extra == SECRET
            yield Setting(prefix + name, text, allowed, shared, is_secret)
