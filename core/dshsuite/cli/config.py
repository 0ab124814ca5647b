"""`config`."""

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
)
from dshsuite.config.edit import UNSET
from dshsuite.config.parse import parse_value
from dshsuite.home import yamltext

app = App(name="config", help="Read and change settings. Keys are dotted, as in tiers.strong.model.")


@app.command
def get(
    key: str = "",
    /,
    *,
    session: SessionOption = None,
    project: ProjectOption = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Print the value in force, or with no key all settings."""
    control = control_of(home)
    scope = scope_of(control, session, project)
    for problem in control.config.problems(scope):
        warn(problem)
    value = control.config.get(key, scope)
    if json or not isinstance(value, str | dict | list):
        print_json(value)
    else:
        say(value if isinstance(value, str) else yamltext.dump(value).rstrip())


@app.command(name="set")
def set_value(
    key: str,
    value: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    session: SessionOption = None,
    project: ProjectOption = None,
    home: HomeOption = None,
) -> None:
    """Save a value, written as YAML. It governs the next request."""
    _save(key, parse_value(value), session, project, home)


@app.command
def unset(
    key: str, /, *, session: SessionOption = None, project: ProjectOption = None, home: HomeOption = None
) -> None:
    """Remove a value, so that the layer below decides."""
    _save(key, UNSET, session, project, home)


@app.command
def path(*, session: SessionOption = None, project: ProjectOption = None, home: HomeOption = None) -> None:
    """Print the file that holds the settings."""
    control = control_of(home)
    say(str(control.config.file(scope_of(control, session, project).session).path))


@app.command
def schema(*, json: JsonOption = True, home: HomeOption = None) -> None:
    """Print the JSON Schema of config.yaml."""
    print_json(control_of(home).config.schema())


def _save(key: str, value: object, session: str | None, project: Path | None, home: Path | None) -> None:
    control = control_of(home)
    control.require_writable()
    control.config.set(key, value, scope_of(control, session, project))
