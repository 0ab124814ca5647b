"""Write the reference pages under docs/ from the code: `python -m scripts.reference`."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import get_args

from cyclopts import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key

import dshsuite_tui
from dshsuite.cli.commands import build_app, commands
from dshsuite.cli.common import ProjectOption, SessionArgument, SessionOption
from dshsuite.config.edit import value_at
from dshsuite.config.fields import settings_of
from dshsuite.config.parse import format_value
from dshsuite.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"
MARKER = "<!-- What follows is written by `python -m scripts.reference`. -->"

_SHARED_HELP = {get_args(shared)[-1].help for shared in (SessionArgument, SessionOption, ProjectOption)}
"""The introduction of the commands' page explains these arguments once."""
_KEY_HEADINGS = {
    "app": "Everywhere",
    "widgets": "In lists and text boxes",
    "starting": "Starting and steering sessions",
    "steering": "Starting and steering sessions",
}
"""The sections that come first. Any other folder of the panel has a section of its own name."""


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
        rows = [
            (f"`{argument.name}`", text)
            for argument in arguments
            if (text := argument.parameter.help) and text not in _SHARED_HELP and argument.name != "--json"
        ]
        if rows:
            yield table(("Argument", "Meaning"), rows)
    for name in app:
        if not name.startswith("-"):
            yield from _command(f"{path} {name}", app[name])


def key_sections() -> Iterator[str]:
    """Yield a table for each view, without the keys that the first sections have already."""
    sections: dict[str, list[tuple[str, str, str]]] = {heading: [] for heading in _KEY_HEADINGS.values()}
    for module in pkgutil.walk_packages(dshsuite_tui.__path__, "dshsuite_tui."):
        folder = module.name.replace(".views.", ".").split(".")[1]
        rows = sections.setdefault(_KEY_HEADINGS.get(folder, folder.capitalize()), [])
        for binding in _bindings_in(module.name):
            keys = " ".join(f"`{format_key(key)}`" for key in binding.key.split(","))
            rows.append((keys, binding.tooltip or binding.description, f"`{binding.id}`"))
    shared: set[tuple[str, str, str]] = set()
    for heading, rows in sections.items():
        own = [row for row in dict.fromkeys(rows) if row not in shared]
        if heading in _KEY_HEADINGS.values():
            shared.update(own)
        if own:
            yield f"## {heading}"
            yield table(("Key", "Does", "Id"), own)


def _bindings_in(module: str) -> Iterator[Binding]:
    """Yield the bindings with an id that the module's own classes declare."""
    for member in vars(importlib.import_module(module)).values():
        if inspect.isclass(member) and issubclass(member, DOMNode) and member.__module__ == module:
            declared = vars(member).get("BINDINGS", ())
            yield from (binding for binding in declared if isinstance(binding, Binding) and binding.id)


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
