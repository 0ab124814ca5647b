"""Themes are YAML files: ours, and the user's own under `suite/themes`."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import msgspec
import yaml
from textual.color import Color, ColorParseError
from textual.theme import Theme

from dshsuite.i18n import _


class Palette(msgspec.Struct, forbid_unknown_fields=True):
    primary: str
    dark: bool = True
    secondary: str | None = None
    accent: str | None = None
    success: str | None = None
    warning: str | None = None
    error: str | None = None
    foreground: str | None = None
    background: str | None = None
    surface: str | None = None
    panel: str | None = None


def load_themes(user_folder: Path) -> tuple[list[Theme], list[str]]:
    """The themes that load, and a message for each that does not."""
    themes, problems = [], []
    for file in (*files("dshsuite_themes").iterdir(), *sorted(user_folder.glob("*.yaml"))):
        if file.name.endswith(".yaml"):
            try:
                themes.append(_load(file))
            except (OSError, yaml.YAMLError, msgspec.ValidationError, ColorParseError) as error:
                problems.append(_("Theme {file} was not loaded: {error}", file=file, error=error))
    return themes, problems


def _load(file: Traversable) -> Theme:
    fields = msgspec.structs.asdict(msgspec.convert(yaml.safe_load(file.read_bytes()), Palette))
    for value in fields.values():
        if isinstance(value, str):
            Color.parse(value)
    return Theme(file.name.removesuffix(".yaml"), **fields)
