"""Themes are YAML files: ours, and the user's own under `suite/themes`."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import msgspec
from textual.color import Color, ColorParseError
from textual.theme import BUILTIN_THEMES, Theme

from dshsuite.home import Home
from dshsuite.home.files import read_json, write_cache
from dshsuite.i18n import _

MAX_BYTES = 16_000
CACHE_FILE = "themes.json"


class ThemeFile(msgspec.Struct, forbid_unknown_fields=True):
    """The contents of a theme's YAML file."""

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

    def __post_init__(self) -> None:
        for value in msgspec.structs.astuple(self):
            if isinstance(value, str):
                try:
                    Color.parse(value)
                except ColorParseError as error:
                    raise ValueError(error) from None


def user_theme_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.suffix.lower() in (".yaml", ".yml"))


def load_themes(home: Home) -> tuple[list[Theme], list[str]]:
    """Return the themes that load, and a message for each that does not."""
    parsed, problems = {}, []
    for file in (*files("dshsuite_themes").iterdir(), *user_theme_files(home.themes)):
        try:
            parsed[Path(file.name).stem.lower()] = _read(file)
        except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
            problems.append(_("Theme {file} was not loaded: {error}", file=file, error=error))
    if parsed != _cached(home):
        write_cache(home.cache / CACHE_FILE, parsed)
    return [_theme(*named) for named in parsed.items()], problems


def recall_themes(home: Home) -> list[Theme]:
    """Return the themes as last loaded, from a cache. Reading YAML would slow the start by 8%."""
    return [_theme(*named) for named in _cached(home).items()]


def _cached(home: Home) -> dict[str, ThemeFile]:
    return read_json(home.cache / CACHE_FILE, dict[str, ThemeFile]) or {}


def _theme(name: str, file: ThemeFile) -> Theme:
    variables = BUILTIN_THEMES["ansi-dark"].variables if file.ansi else {}
    return Theme(name, variables=variables, **msgspec.structs.asdict(file))


def _read(file: Traversable) -> ThemeFile:
    with file.open("rb") as stream:
        text = stream.read(MAX_BYTES + 1)
    if len(text) > MAX_BYTES:
        raise ValueError(_("longer than {limit:,} characters", limit=MAX_BYTES))
    entries = msgspec.yaml.decode(text, type=dict[str, str | bool | None])
    empty = [key for key, value in entries.items() if value is None]
    if empty:
        raise ValueError(_('{key} has no value; put a colour in quotes, as in "#5b9cf5"', key=empty[0]))
    lower = {
        key.lower(): value.lower() if isinstance(value, str) else value for key, value in entries.items()
    }
    return msgspec.convert(lower, ThemeFile)
