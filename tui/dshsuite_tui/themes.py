"""Themes are YAML files: ours, and the user's own under `suite/themes`."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import msgspec
import yaml
from textual.color import Color, ColorParseError
from textual.theme import BUILTIN_THEMES, Theme

from dshsuite.i18n import _

MAX_BYTES = 16_000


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
    ansi: bool = False
    """Use the terminal's own sixteen colours, named like `ansi_blue`."""


def user_theme_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.suffix.lower() in (".yaml", ".yml"))


def load_themes(user_folder: Path) -> tuple[list[Theme], list[str]]:
    """The themes that load, and a message for each that does not."""
    themes, problems = [], []
    for file in (*files("dshsuite_themes").iterdir(), *user_theme_files(user_folder)):
        try:
            themes.append(_load(file))
        except (
            OSError,
            ValueError,
            RecursionError,
            yaml.YAMLError,
            msgspec.ValidationError,
            ColorParseError,
        ) as error:
            problems.append(_("Theme {file} was not loaded: {error}", file=file, error=error))
    return themes, problems


def _load(file: Traversable) -> Theme:
    with file.open("rb") as stream:
        text = stream.read(MAX_BYTES + 1)
    if len(text) > MAX_BYTES:
        raise ValueError(_("longer than {limit:,} characters", limit=MAX_BYTES))
    typed = msgspec.convert(yaml.safe_load(text), dict[str, str | bool | None])
    if empty := [key for key, value in typed.items() if value is None]:
        raise ValueError(_('{key} has no value; put a colour in quotes, as in "#5b9cf5"', key=empty[0]))
    tidy = {key.lower(): value.lower() if isinstance(value, str) else value for key, value in typed.items()}
    fields = msgspec.structs.asdict(msgspec.convert(tidy, Palette))
    for value in fields.values():
        if isinstance(value, str):
            Color.parse(value)
    variables = BUILTIN_THEMES["ansi-dark"].variables if fields["ansi"] else {}
    return Theme(Path(file.name).stem.lower(), variables=variables, **fields)
