"""Listing the settings, and opening their file in an editor."""

import json
import os
import shlex
from pathlib import Path
from typing import Any

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.config.edit import value_at
from dshsuite.config.fields import Setting, settings_of
from dshsuite.config.layered import LayerName
from dshsuite.config.scope import DEFAULT, Scope
from dshsuite.errors import Refusal
from dshsuite.home.files import write_atomically
from dshsuite.i18n import _


class SettingRow(Struct, frozen=True):
    setting: Setting
    value: Any
    layer: LayerName


def list_settings(control: HomeControl, scope: Scope) -> list[SettingRow]:
    """Every setting that `scope` can set, with its value and the layer that decides it."""
    config, values = control.config, control.config.get("", scope)
    return [
        SettingRow(setting, value_at(values, setting.key.split(".")), config.source(setting.key, scope))
        for setting in settings_of(config.model)
        if scope == DEFAULT or not setting.shared
    ]


def editor_command(control: HomeControl, scope: Scope) -> list[str]:
    """Prepare the file of `scope` with a schema that editors find, and return the command that opens it."""
    control.require_writable()
    control.home.prepare()
    path, schema = control.config.file(scope.session).path, control.home.suite / "config.schema.json"
    write_atomically(schema, json.dumps(control.config.schema(), indent=2))
    if not path.exists():
        address = Path(os.path.relpath(schema, path.parent)).as_posix()
        write_atomically(path, f"# yaml-language-server: $schema={address}\n")
    return [*editor_words(), str(path)]


def editor_words() -> list[str]:
    """Return the command of the user's editor, to which a file's path is added."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        words = shlex.split(editor, posix=os.name != "nt")  # On Windows, that keeps backslashes and quotes.
    except ValueError:
        raise Refusal(_("The editor's command has an open quote: {command}", command=editor)) from None
    return [word.strip('"') for word in words]
