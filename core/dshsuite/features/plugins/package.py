"""Reads a plugin's files into memory. That one reading is what gets checked, shown, stored and run."""

import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from dshsuite.errors import Refusal
from dshsuite.home.folders import outermost, target_of
from dshsuite.i18n import phrase

MANIFEST = "package.json"
DEPENDENCIES = "node_modules"
SCRIPTS = (".js", ".mjs", ".cjs")
MAX_FILES = 2_000
MAX_BYTES = 20_000_000
STALE_SECONDS = 8
NAME = re.compile(r"(@[\w.-]+/)?\w[\w.-]{0,99}", re.ASCII)

Files = dict[str, bytes]
"""Contents by relative path, with `/` on every system."""


class Package(Struct, frozen=True):
    name: str
    folder: str
    """Where it was read from."""
    files: Files
    has_browser_half: bool = False
    stale: str | None = None
    """A TypeScript source that is newer than all of the JavaScript."""
    borrowed: tuple[str, ...] = ()
    """The places outside its folder that its code was read from: dependencies, and what links point at."""
    modules: str | None = None
    """Our copy of its dependencies, which only a plugin that the user loads gets."""

    def unpack(self, target: Path) -> None:
        for name, content in self.files.items():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).write_bytes(content)


def walk(folder: Path) -> Iterator[Path]:
    """Yield a plugin's files and folders, without hidden ones, editor backups and dependencies."""
    count = 0
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != DEPENDENCIES and not name.startswith("."))
        for name in (*folders, *sorted(files)):
            if not name.startswith(".") and not name.endswith("~"):
                count += 1
                if count > MAX_FILES:
                    text = phrase("{path} holds more than {limit} files.", path=folder, limit=MAX_FILES)
                    raise Refusal(text)
                yield Path(parent, name)


def read_package(folder: Path, *, follow_links: bool = True) -> Package:
    if not folder.is_dir():
        raise Refusal(phrase("{path} is not a folder.", path=folder))
    if not (folder / MANIFEST).is_file():
        raise Refusal(phrase("{path} has no package.json.", path=folder))
    paths = list(walk(folder))
    link = None if follow_links else next(filter(Path.is_symlink, paths), None)
    if link:
        raise Refusal(phrase("{path} is a link. Put the file itself there.", path=link))
    stats = {path: path.stat() for path in paths if path.is_file()}
    if sum(stat.st_size for stat in stats.values()) > MAX_BYTES:
        raise Refusal(phrase("{path} holds more than {limit} MB.", path=folder, limit=MAX_BYTES // 10**6))
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in stats}
    files[MANIFEST] = files.get(MANIFEST, b"").removeprefix(BOM_UTF8)  # DSH cannot parse a BOM.
    manifest = _parse_manifest(folder / MANIFEST, files[MANIFEST])
    stale = _stale_source({path: stat.st_mtime for path, stat in stats.items()})
    has_browser_half = _check_browser_half(manifest, files)
    places = outermost(map(os.path.realpath, (folder, *filter(target_of, paths))))
    return Package(manifest["name"], str(folder), files, has_browser_half, stale, places[1:])


def _parse_manifest(path: Path, content: bytes) -> dict[str, Any]:
    try:
        manifest = json.loads(content.decode())
    except (ValueError, RecursionError) as error:
        raise Refusal(phrase("{path} is not valid JSON: {error}", path=path, error=error)) from None
    if not isinstance(manifest, dict) or not manifest.get("name"):
        raise Refusal(phrase("{path} gives no name.", path=path))
    if not isinstance(manifest["name"], str) or not NAME.fullmatch(manifest["name"]):
        raise Refusal(phrase("{name} is not a valid package name.", name=repr(manifest["name"])))
    return manifest


def field_at(document: object, *keys: str) -> Any:
    """Return the value at a path of keys in JSON of any shape, or None."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _check_browser_half(manifest: dict[str, Any], files: Files) -> bool:
    """Return whether the plugin has code for the browser. Refuse it if that code could not load."""
    if field_at(manifest, "dsh", "client") is None:
        return False
    export = field_at(manifest, "exports", "./client")
    bundle = field_at(export, "default") or export
    if not isinstance(bundle, str):
        raise Refusal(phrase("package.json declares dsh.client, but exports no ./client."))
    content = files.get(bundle.removeprefix("./"))
    if content is None:
        raise Refusal(phrase("The browser half {path} is missing. Build it first.", path=bundle))
    if b"__ModuleLoader__" not in content:
        raise Refusal(
            phrase("The browser half {path} does not call window.__ModuleLoader__.load.", path=bundle)
        )
    return True


def _stale_source(changed_at: dict[Path, float]) -> str | None:
    built = [at for path, at in changed_at.items() if path.suffix in SCRIPTS]
    sources = [(at, path.name) for path, at in changed_at.items() if path.suffix in (".ts", ".tsx", ".mts")]
    return max(sources)[1] if built and sources and max(sources)[0] > max(built) + STALE_SECONDS else None
