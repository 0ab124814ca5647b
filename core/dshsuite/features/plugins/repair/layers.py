"""The patch layers that DSH composes for a profile, lowest first."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dshsuite.errors import Refusal
from dshsuite.features.plugins.package import DEPENDENCIES, MANIFEST, field_at
from dshsuite.features.plugins.repair.plan import RepairPlan
from dshsuite.home import Home
from dshsuite.home.patch import PatchFile, parse_rows, read_as_dsh


@dataclass(frozen=True)
class Layer:
    path: Path
    rows: list[Any]
    bundle: str | None = None
    """The package that ships it. Such a file is not ours to edit."""


@dataclass(frozen=True)
class Profile:
    home: Home
    name: str
    plan: RepairPlan

    @property
    def patch_file(self) -> Path:
        return PatchFile(self.home, self.name).path

    @property
    def folder(self) -> Path:
        return self.patch_file.parent

    @property
    def manifest_file(self) -> Path:
        return self.folder / MANIFEST

    def manifest(self) -> Any:
        return json.loads(self.plan.read(self.manifest_file))

    def bundles(self) -> list[str]:
        return _strings(field_at(self.manifest(), "dsh", "profile", "bundles"))

    def dependencies(self) -> dict[str, Any]:
        declared = field_at(self.manifest(), "dependencies")
        return declared if isinstance(declared, dict) else {}

    def drop_bundle(self, name: str) -> None:
        """Remove the bundle's first mention from the profile's list."""
        bundles = self.bundles()
        bundles.remove(name)
        self.set_bundles(bundles)

    def set_bundles(self, names: list[str]) -> None:
        manifest = self.manifest()
        profile = (field_at(manifest, "dsh", "profile") or {}) | {"bundles": names}
        manifest["dsh"] = (manifest.get("dsh") or {}) | {"profile": profile}
        self.plan.texts[self.manifest_file] = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"

    def layers(self) -> list[Layer]:
        """Return the layers, except unreadable ones and those packed into DSH's executable."""
        bundled = (layer for name in self.bundles() for layer in self._layers_of(name))
        return [*bundled, *read_layers(self.plan, [self.patch_file, self.home.patch_file])]

    def folder_of(self, bundle: str) -> Path | None:
        """Return where Node finds a package from this profile, with the planned links."""
        places = (folder / DEPENDENCIES / bundle for folder in (self.folder, *self.folder.parents))
        packages = (self.plan.links.get(place) or place for place in places)
        return next((package for package in packages if (package / MANIFEST).is_file()), None)

    def _layers_of(self, bundle: str) -> list[Layer]:
        package = self.folder_of(bundle)
        if package:
            with suppress(OSError, ValueError):
                manifest = json.loads(read_as_dsh(package / MANIFEST))
                return list(read_layers(self.plan, patch_files(package, manifest), bundle))
        return []


def patch_files(package: Path, manifest: object) -> list[Path]:
    patch = field_at(manifest, "dsh", "bundle", "patch")
    return [package / file for file in ([patch] if isinstance(patch, str) else _strings(patch))]


def read_layers(plan: RepairPlan, paths: list[Path], bundle: str | None = None) -> Iterator[Layer]:
    for path in paths:
        with suppress(Refusal, OSError):
            yield Layer(path, parse_rows(path, plan.read(path)), bundle)


def _strings(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []
