"""Finds the profiles into which `dsh plugin add` has put our bundle."""

from contextlib import suppress
from typing import Any

from dshsuite.home import Home
from dshsuite.home.files import read_json

BUNDLE = "dshsuite"
"""The name of the bundle's package."""


def bundled_profiles(home: Home) -> dict[str, str]:
    """Return the bundle's version in each profile that has it switched on."""
    versions = {}
    for path in sorted(home.root.glob(f"profiles/*/node_modules/{BUNDLE}/package.json")):
        profile = path.parents[2]
        manifest: Any = read_json(profile / "package.json", dict)
        package: Any = read_json(path, dict)
        with suppress(KeyError, TypeError):
            if BUNDLE in manifest["dsh"]["profile"]["bundles"]:
                versions[profile.name] = str(package["version"])
    return versions


def bundle_fault(home: Home) -> str | None:
    """Return why a bundle last failed to prepare its engine, or None if it did not."""
    with suppress(OSError):
        return (home.suite / "envs" / "fault.txt").read_text("utf-8", "replace")
    return None
