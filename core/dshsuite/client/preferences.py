"""The `ui` settings, from a cache. They are needed before the first frame, and pydantic is slow to load."""

from pathlib import Path

from msgspec import Struct

import dshsuite
from dshsuite.client import HomeControl
from dshsuite.home.files import read_json, signature, write_cache
from dshsuite.i18n import use_language

_DEFINITION = Path(dshsuite.__file__).with_name("config") / "ui.py"


class Preferences(Struct, frozen=True):
    stamp: str
    theme: str
    language: str
    currency: str
    ascii: bool
    keys: dict[str, str]


def preferences_stamp(control: HomeControl) -> str:
    return f"{signature(control.home.config_file)}/{signature(_DEFINITION)}"


def adopt_language(control: HomeControl) -> None:
    """Switch to the configured language. With no `config.yaml`, this reads and writes nothing."""
    use_language(read_preferences(control).language if control.home.config_file.exists() else "auto")


def read_preferences(control: HomeControl) -> Preferences:
    stamp, cache = preferences_stamp(control), control.home.cache / "preferences.json"
    preferences = read_json(cache, Preferences)
    if preferences is None or preferences.stamp != stamp:
        preferences = Preferences(stamp, **control.config.get("ui"))
        write_cache(cache, preferences)
    return preferences
