"""The `ui` settings, from a cache. They are needed before the first frame, and pydantic is slow to load."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

import dshsuite
from dshsuite.client import HomeControl
from dshsuite.home.files import signature, write_atomically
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
    with suppress(OSError, msgspec.DecodeError):
        cached = msgspec.json.decode(cache.read_bytes(), type=Preferences)
        if cached.stamp == stamp:
            return cached
    preferences = Preferences(stamp, **control.config.get("ui"))
    with suppress(OSError):
        cache.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomically(cache, msgspec.json.encode(preferences).decode())
    return preferences
