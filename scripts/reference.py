"""Write the reference pages under docs/ from the code: `python -m scripts.reference`."""

import importlib
import inspect
import pkgutil
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from cyclopts import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key

import dshsuite_tui
from dshsuite.cli.commands import build_app, commands
from dshsuite.config.edit import value_at
from dshsuite.config.fields import settings_of
from dshsuite.config.parse import format_value
from dshsuite.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"
MARKER = "<!-- What follows is written by `python -m scripts.reference`. -->"

_OWNERS = {"SuiteApp": "Everywhere", "RowTable": "In any table", "SteeringScreen": "On the selected session"}


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (headings, ["---"] * len(headings), *([cell.replace("|", r"\|") for cell in row] for row in rows))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def settings_sections() -> Iterator[str]:
    defaults = Settings().model_dump(mode="json")
    for name, group in groupby(settings_of(Settings), lambda setting: setting.key.partition(".")[0]):
        settings, rows = list(group), []
        for setting in settings:
            default = value_at(defaults, setting.key.split("."))
            choices = ", ".join(f"`{choice}`" for choice in setting.choices if isinstance(choice, str))
            shown = "unset" if default is None else f"`{format_value(default).removesuffix('.0')}`"
            rows.append(
                (f"`{setting.key}`", shown, setting.help + (f" One of {choices}." if choices else ""))
            )
        scope = " It holds for all sessions." if settings[0].shared else ""
        yield f"## {name}\n\n{Settings.model_fields[name].description}{scope}"
        yield table(("Key", "Default", "Meaning"), rows)


def command_sections() -> Iterator[str]:
    root = build_app()
    for name in commands():
        yield from _command(f"dshsuite {name}", root[name])


def _command(path: str, app: App) -> Iterator[str]:
    if app.default_command:
        collection = app.assemble_argument_collection(parse_docstring=True)
        arguments = [argument for argument in collection if argument.show and argument.name != "--home"]
        usage = " ".join(
            [path, *(argument.name if argument.required else f"[{argument.name}]" for argument in arguments)]
        )
        summary = (inspect.getdoc(app.default_command) or app.help).partition("\n\nArgs:")[0]
        yield f"### `{usage}`\n\n{summary}"
        rows = [(f"`{argument.name}`", argument.parameter.help or "") for argument in arguments]
        if described := [row for row in rows if row[1] and row[0] != "`--json`"]:
            yield table(("Argument", "Meaning"), described)
    for name in app:
        if not name.startswith("-"):
            yield from _command(f"{path} {name}", app[name])


def key_sections() -> Iterator[str]:
    owners = []
    for found in pkgutil.walk_packages(dshsuite_tui.__path__, "dshsuite_tui."):
        members = vars(importlib.import_module(found.name)).values()
        owners += [
            m for m in members if inspect.isclass(m) and issubclass(m, DOMNode) and m.__module__ == found.name
        ]
    for owner in sorted(owners, key=lambda owner: owner.__name__ not in _OWNERS):
        rows = [
            (
                " ".join(f"`{format_key(key)}`" for key in binding.key.split(",")),
                binding.tooltip or binding.description,
                f"`{binding.id}`",
            )
            for binding in vars(owner).get("BINDINGS", ())
            if isinstance(binding, Binding) and binding.id
        ]
        if rows:
            words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", owner.__name__.removesuffix("Screen")).capitalize()
            yield f"## {_OWNERS.get(owner.__name__, words)}"
            yield table(("Key", "Does", "Id"), rows)


def pages() -> dict[Path, str]:
    """Each page as it should be: its own introduction, then what the code says."""
    parts = {"settings": settings_sections(), "commands": command_sections(), "keys": key_sections()}
    return {
        (path := DOCS / f"{name}.md"): "\n\n".join(
            [path.read_text(encoding="utf-8").partition(MARKER)[0].rstrip(), MARKER, *sections]
        )
        + "\n"
        for name, sections in parts.items()
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
