"""Private copies of the packages that plugins import, as a model may be able to write to `node_modules`."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from dshsuite.errors import Refusal
from dshsuite.features.plugins.package import DEPENDENCIES, MANIFEST, NAME, SCRIPTS, Package, field_at
from dshsuite.home import Home
from dshsuite.home.folders import delete_folder, outermost, target_of
from dshsuite.home.private import make_private
from dshsuite.i18n import phrase

MAX_FILES = 50_000
MAX_BYTES = 1_000_000_000
MAX_DEPTH = 60
"""A cycle through two versions of each of its packages would nest for ever."""
_DSH_SCOPE = "@deepseek-ai/"
_IMPORT = re.compile(rf"""\b(?:from|import|require)[\s(]*["']({NAME.pattern})["'/]""".encode())


def with_dependencies(home: Home, package: Package) -> Package:
    """Return the package with a copy of its dependencies. Loads share that copy until a file changes."""
    placed = {Path(): Path(package.folder)}
    sources: dict[Path, str] = {}
    links: list[str] = []
    size = 0
    state = hashlib.sha256()
    for place, source in _lay_out(placed, _needed_packages(package)):
        for name, file in _files_in(source):
            status = os.stat(file)  # noqa: PTH116 - thousands at each save
            state.update(
                os.fsencode(f"{place}/{name}:{status.st_ctime_ns}:{status.st_mtime_ns}:{status.st_size}")
            )
            sources[place / name] = file
            links += [os.path.realpath(file)] if target_of(file) else []
            size += status.st_size
            if len(sources) > MAX_FILES or size > MAX_BYTES:
                limits = {"files": MAX_FILES, "size": MAX_BYTES // 10**6}
                raise Refusal(phrase("Its dependencies hold more than {files} files or {size} MB.", **limits))
    if not sources:
        return package
    copy = _copies(home) / state.hexdigest()[:16]
    _ensure_copy(copy, sources)
    places = outermost([package.folder, *package.borrowed, *map(str, placed.values()), *links])
    return replace(package, modules=str(copy / DEPENDENCIES), borrowed=places[1:])


def delete_unused_copies(home: Home, in_use: Collection[str | None], before: float) -> None:
    """Delete the copies that no plugin uses. One used since `before` stays, as a load may be under way."""
    running = map(target_of, _copies(home).parent.glob(f"*/*/{DEPENDENCIES}"))
    kept = {Path(modules).parent.name for modules in (*in_use, *running) if modules}
    for copy in _copies(home).glob("*"):
        with suppress(OSError):
            if copy.name not in kept and copy.stat().st_mtime < before:
                delete_folder(copy)


def _copies(home: Home) -> Path:
    return home.suite.resolve() / "plugins" / "modules"


def _needed_packages(package: Package) -> set[str]:
    """Return the packages that the plugin declares for run time, or imports without declaring them."""
    manifest = json.loads(package.files[MANIFEST])
    scripts = (content for name, content in package.files.items() if name.endswith(SCRIPTS))
    imported = {match[1].decode() for content in scripts for match in _IMPORT.finditer(content)}
    return _declared(manifest, imported - _listed(manifest, "devDependencies"))


def _declared(manifest: object, imported: Collection[str] = ()) -> set[str]:
    expected = {*imported, *_listed(manifest, "peerDependencies")}
    not_from_dsh = {name for name in expected if not name.startswith(_DSH_SCOPE)}
    return _listed(manifest, "dependencies") | _listed(manifest, "optionalDependencies") | not_from_dsh


def _listed(manifest: object, kind: str) -> set[str]:
    names = field_at(manifest, kind)
    return set(filter(NAME.fullmatch, names)) if isinstance(names, dict) else set()


def _lay_out(placed: dict[Path, Path], wanted: set[str]) -> Iterator[tuple[Path, Path]]:
    """Yield each package's place in the copy, and its real folder. As in npm, only a second version nests."""
    queue = [(Path(), wanted)]
    for importer, names in queue:
        for name in sorted(names):
            source = next(filter(Path.is_dir, _lookups(placed[importer], name)), None)
            visible = next(filter(None, map(placed.get, _lookups(importer, name))), None)
            source = source and source.resolve()
            if source and source != visible and len(importer.parts) < MAX_DEPTH:
                place = (importer if visible else Path()) / DEPENDENCIES / name
                placed[place] = source
                queue.append((place, _declared(_manifest_of(source))))
                yield place, source


def _lookups(folder: Path, name: str) -> Iterator[Path]:
    """Return the places where Node looks for a package, nearest first."""
    return (place / DEPENDENCIES / name for place in (folder, *folder.parents))


def _manifest_of(folder: Path) -> object:
    with suppress(OSError, ValueError, RecursionError):
        return json.loads((folder / MANIFEST).read_bytes())
    return None


def _files_in(folder: Path) -> Iterator[tuple[str, str]]:
    """Yield each file's path, relative to the folder and in full."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {DEPENDENCIES, ".git"})
        for file in filter(os.path.isfile, (f"{parent}{os.sep}{name}" for name in sorted(names))):
            yield file[len(str(folder)) + 1 :], file


def _ensure_copy(copy: Path, sources: dict[Path, str]) -> None:
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=copy.parent) as draft:
            for folder in {place.parent for place in sources}:
                (draft / folder).mkdir(parents=True, exist_ok=True)
            for place, file in sources.items():
                shutil.copy(file, draft / place)
                make_private(draft / place)
            with suppress(OSError):  # Another engine was quicker.
                Path(draft).rename(copy)
    os.utime(copy)
