"""Imports the settings of dsh-tier-router and model-router-lite. Their files are only read."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError

from dshsuite.contracts.control import Control
from dshsuite.contracts.models import FOLLOW_SESSION, PRO_MODEL, STOCK_ROUTE
from dshsuite.errors import Refusal
from dshsuite.features.routing.settings import TIERS
from dshsuite.home import Home, yamltext
from dshsuite.home.files import read_text
from dshsuite.home.patch import inserted
from dshsuite.i18n import _

TIER_ROUTER, ROUTER_LITE = "tier-router", "model-router-lite"
TIER_ROUTER_DEFAULTS = {
    "strong": {"model": PRO_MODEL, "effort": "max"},
    "cheap": {"model": STOCK_ROUTE.model},
}


def adopt_settings(control: Control) -> list[str]:
    """Import each key that `config.yaml` leaves unset, and return a line on what became of each."""
    control.require_writable()
    found = {
        key: (value, path)
        for path, plugin, theirs in _configurations(control.home)
        for key, value in (_from_tier_router(theirs) if plugin == TIER_ROUTER else _from_router_lite(theirs))
    }
    report = []
    for key, (value, path) in found.items():
        if control.config.source(key) == "default" and value != control.config.get(key):
            try:
                control.config.set(key, value)
                report.append(_("Imported {key} from {path}.", key=key, path=path))
            except Refusal as refusal:
                report.append(_("Not imported from {path}: {reason}", path=path, reason=refusal))
    return report


def _configurations(home: Home) -> Iterator[tuple[Path, str, dict[str, Any]]]:
    """Yield each file, plugin and its settings; later ones override earlier ones.

    DSH 0.2 renames the settings file of 0.1 to `settings.yaml.imported`.
    """
    patches = [*sorted(home.root.glob(f"profiles/*/{home.patch_file.name}")), home.patch_file]
    for path in (home.root / "settings.yaml.imported", *patches, home.root / "settings.yaml"):
        with suppress(Refusal, OSError, YAMLError):  # `doctor` reports files that DSH cannot read either.
            for name, config in _named_parts(yamltext.load(read_text(path))):
                plugin = next((plugin for plugin in (TIER_ROUTER, ROUTER_LITE) if plugin in name), None)
                if plugin and isinstance(config, dict):
                    yield path, plugin, config


def _named_parts(document: Any) -> list[tuple[str, Any]]:
    """Return the sections of a settings file, or the rows of a patch file, each with its name."""
    if isinstance(document, dict):
        return [(str(name), section) for name, section in document.items()]
    rows = [row for row in document if isinstance(row, dict)] if isinstance(document, list) else []
    return [(f"{row.get('id')} {row.get('name')}", row.get("config")) for row in (*inserted(rows), *rows)]


def _from_tier_router(theirs: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield our keys and values for dsh-tier-router's settings."""
    for their_key, key in (("mode", "tiers.mode"), ("subagentPolicy", "subagents.policy")):
        if their_key in theirs:
            yield key, theirs[their_key]
    for tier in TIERS:
        route = {name: theirs.get(tier + name.title()) for name in ("provider", "model", "effort")}
        route["fallback"] = [
            _without_empty(
                provider=entry["provider"], model=entry["model"], effort=entry.get("reasoningEffort")
            )
            for entry in _mappings(theirs.get(f"{tier}Fallback"))
            if entry.get("provider") and entry.get("model")
        ]
        if tier == "strong" and theirs.get("strongFollowSession") is True and not route["model"]:
            route |= {"provider": None, "model": FOLLOW_SESSION}
        given = _without_empty(**route)
        if given:
            yield f"tiers.{tier}", TIER_ROUTER_DEFAULTS[tier] | given


def _from_router_lite(theirs: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield our keys and values for model-router-lite's settings."""
    if "enabled" in theirs:
        yield "subagents.enabled", theirs["enabled"]
    routes = _mappings(theirs.get("routes"))
    if routes:
        yield "subagents.routes", [dict(route) for route in routes]


def _mappings(value: Any) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _without_empty(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
