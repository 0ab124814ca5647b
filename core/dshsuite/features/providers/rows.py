"""Providers in DSH's patch files.

A row's `config` replaces that of the layers below it, and the home's file lies above each profile's. A row in
the home's file would hide the providers saved in DSH's settings page, and stop that page from saving. So a
provider goes into every profile's own file, unless the home's file has such a row already.
"""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

from dshsuite.errors import Refusal
from dshsuite.home import Home, yamltext
from dshsuite.home.files import read_text, write_atomically
from dshsuite.home.patch import PatchFile, editing, parse_rows, with_row
from dshsuite.i18n import _

PROVIDERS_ROW = "llm-pi-ai"
DEEPSEEK_ROW = "llm-deepseek"
STOCK_PROFILES = ("web", "sdk", "headless", "acp")
BASE_BUNDLE = "@deepseek-ai/dsh-base"
"""A profile without it has no row for providers."""


def profile_names(home: Home) -> list[str]:
    """Return the profiles that can have providers, among them the stock ones that have not run yet."""
    manifests = sorted((home.root / "profiles").glob("*/package.json"))
    existing = (manifest.parent.name for manifest in manifests if BASE_BUNDLE in read_text(manifest))
    return list(dict.fromkeys((*STOCK_PROFILES, *existing)))


def files_in_force(home: Home, row_id: str = PROVIDERS_ROW) -> list[Path]:
    """Return the patch files that decide a row's configuration."""
    if saved_config(home.patch_file, row_id) is not None:
        return [home.patch_file]
    return [PatchFile(home, profile).path for profile in profile_names(home)]


def config_in(rows: list[Any], row_id: str = PROVIDERS_ROW) -> Any:
    """Return the `config` that patch rows give to one of DSH's plugins; None if they give none."""
    own = (row for row in reversed(rows) if isinstance(row, dict) and row.get("id") == row_id)
    return next((row["config"] for row in own if "config" in row and "insert" not in row), None)


def saved_config(path: Path, row_id: str) -> Any:
    """Return the `config` that a file gives to a row. An unreadable file gives none; `doctor` reports it."""
    with suppress(Refusal, OSError):
        return config_in(_parse_cached(path, read_text(path)), row_id)
    return None


def saved_providers(home: Home) -> dict[str, Mapping[str, Any]]:
    """Return the settings of each provider that any profile has. Where profiles differ, the first counts."""
    found: dict[str, Mapping[str, Any]] = {}
    for path in files_in_force(home):
        config = saved_config(path, PROVIDERS_ROW)
        providers = config.get("providers") if isinstance(config, dict) else None
        if isinstance(providers, dict):
            for name, fields in providers.items():
                found.setdefault(str(name), fields if isinstance(fields, dict) else {})
    return found


def model_ids(provider: Mapping[str, Any]) -> list[str]:
    models = provider.get("models")
    if not isinstance(models, list):
        return []
    return [str(each.get("id")) for each in models if isinstance(each, dict)]


def edited_files(
    home: Home, name: str, changes: Mapping[str, Any], inherited: Mapping[Path, Any]
) -> dict[Path, str]:
    """Return the new text of each patch file that must change to give a provider `changes`.

    `inherited` holds, by patch file, the configuration that a new row in it would hide, and so must repeat.
    """
    elsewhere = saved_providers(home).get(name, {})
    texts = {}
    for path in files_in_force(home):
        text = read_text(path)
        if config_in(parse_rows(path, text)) is None:
            text = with_row(text, {"id": PROVIDERS_ROW, "config": inherited.get(path) or {}})
        rows = parse_rows(path, text)
        if _merge(path, config_in(rows), name, elsewhere, changes):
            texts[path] = yamltext.dump(rows, indent_lists=False)
    return texts


def save_provider(home: Home, name: str, changes: Mapping[str, Any], inherited: Mapping[Path, Any]) -> None:
    """Write the `edited_files`. If one of them cannot be edited, none is written."""
    with editing(home):
        for path, text in edited_files(home, name, changes, inherited).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, text)


def remove_provider(home: Home, name: str) -> None:
    """Delete a provider from every profile. If one of the files cannot be edited, none is written."""
    with editing(home):
        texts = {}
        for path in files_in_force(home):
            rows = parse_rows(path, read_text(path))
            config = config_in(rows)
            if config is not None and name in _mapping_at(path, config, "providers"):
                del config["providers"][name]
                texts[path] = yamltext.dump(rows, indent_lists=False)
        for path, text in texts.items():
            write_atomically(path, text)


def _merge(
    path: Path, config: Any, name: str, initial: Mapping[str, Any], changes: Mapping[str, Any]
) -> bool:
    """Apply `changes` to a provider, keeping the models that it has. Return whether `config` changed."""
    providers = _mapping_at(path, config, "providers")
    before = deepcopy(providers.get(name))
    providers.setdefault(name, deepcopy(initial))
    fields = _mapping_at(path, providers, name)
    fields.update({key: value for key, value in changes.items() if key != "models"})
    if "models" in changes:
        models = fields["models"] = fields.get("models") or []
        if not isinstance(models, list):
            raise _uneditable(path)
        known = {model.get("id") for model in models if isinstance(model, dict)}
        models.extend(model for model in changes["models"] if model["id"] not in known)
    return fields != before


def _mapping_at(path: Path, parent: Any, key: str) -> dict[str, Any]:
    """Return the mapping under `key`, adding it if absent. Refuse anything else, such as a `!!js` tag."""
    if isinstance(parent, dict):
        if parent.get(key) is None:
            parent[key] = {}
        child = parent[key]
        if isinstance(child, dict):
            return child
    raise _uneditable(path)


def _uneditable(path: Path) -> Refusal:
    return Refusal(_("{path} has a layout that cannot be edited safely.", path=path))


_parse_cached = lru_cache(maxsize=16)(parse_rows)
"""The panel reads the same files at every refresh. What this returns must not be changed."""
