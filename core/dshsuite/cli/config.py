"""The `config` commands, which read and change settings."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from dshsuite.cli.common import (
    HomeOption,
    JsonOption,
    ProjectOption,
    SessionOption,
    control_of,
    print_json,
    say,
    scope_of,
    warn,
    warn_of_bad_settings,
)
from dshsuite.config.edit import UNSET
from dshsuite.config.parse import parse_value
from dshsuite.home import yamltext
from dshsuite.home.paths import typed_path
from dshsuite.i18n import _

app = App(name="config", help=_("Read and change settings."))

Key = Annotated[str, Parameter(show_default=False, help=_("A dotted key, as in tiers.strong.model."))]


@app.command(help=_("Print the value in force, or with no key all settings."))
def get(
    key: Key = "",
    /,
    *,
    session: SessionOption = None,
    project: ProjectOption = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    control = control_of(home)
    scope = scope_of(control, session, project)
    warn_of_bad_settings(control, scope)
    value = control.config.get(key, scope)
    if json or not isinstance(value, str | dict | list):
        print_json(value)
    else:
        say(value if isinstance(value, str) else yamltext.dump(value).rstrip())


@app.command(name="set", help=_("Save a value, written as YAML. It governs the next request."))
def set_value(
    key: Key,
    value: Annotated[
        str, Parameter(allow_leading_hyphen=True, help=_("Written as YAML: cheap, 2.5, [a, b]."))
    ],
    /,
    *,
    session: SessionOption = None,
    project: ProjectOption = None,
    home: HomeOption = None,
) -> None:
    _save(key, parse_value(value), session, project, home)
    if project and not typed_path(project).is_dir():
        warn(_("Saved, but there is no folder {path} yet.", path=project))


@app.command(help=_("Remove a value, so that the layer below decides."))
def unset(
    key: Key, /, *, session: SessionOption = None, project: ProjectOption = None, home: HomeOption = None
) -> None:
    _save(key, UNSET, session, project, home)


@app.command(help=_("Print the file that holds the settings."))
def path(
    *,
    session: SessionOption = None,
    project: ProjectOption = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    control = control_of(home)
    file = control.config.file(scope_of(control, session, project).session).path
    (print_json if json else say)(str(file))


@app.command(help=_("Print the JSON Schema of config.yaml."))
def schema(*, json: JsonOption = True, home: HomeOption = None) -> None:
    print_json(control_of(home).config.schema())


def _save(key: str, value: object, session: str | None, project: Path | None, home: Path | None) -> None:
    control = control_of(home)
    control.require_writable()
    control.config.set(key, value, scope_of(control, session, project))
