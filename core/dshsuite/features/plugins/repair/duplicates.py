"""Mends ids that are inserted twice. DSH 0.2 runs only the last such entry, so that one is kept."""

from collections.abc import Callable
from typing import NamedTuple

from dshsuite.features.plugins.repair.layers import Layer, Profile
from dshsuite.features.plugins.repair.plan import FileFault, RepairPlan
from dshsuite.home.patch import Entry, inserted, never_empty, with_row, without_entry
from dshsuite.i18n import _


class Insertion(NamedTuple):
    layer: Layer
    entry: Entry


def mend_duplicates(
    plan: RepairPlan, read_layers: Callable[[], list[Layer]], profile: Profile | None
) -> None:
    given_up: set[str] = set()
    while pair := _first_duplicate(read_layers(), given_up):
        earlier, later = pair
        entry_id = later.entry["id"]
        text = _(
            "The id {id} is inserted by {earlier} and again by {later}.",
            id=entry_id,
            earlier=earlier.layer.bundle or earlier.layer.path,
            later=later.layer.bundle or later.layer.path,
        )
        advice = None
        if not _mend(plan, read_layers(), earlier, later, profile):
            given_up.add(entry_id)
            advice = _("Only the later one runs. Remove one of them, or give it another id.")
        plan.report(FileFault("duplicate", "error", later.layer.path, text, advice))


def _first_duplicate(layers: list[Layer], ignored: set[str]) -> tuple[Insertion, Insertion] | None:
    seen: dict[str, Insertion] = {}
    for layer in layers:
        for entry in inserted(layer.rows):
            entry_id = entry.get("id")
            if isinstance(entry_id, str) and entry_id not in ignored:
                if entry_id in seen:
                    return seen[entry_id], Insertion(layer, entry)
                seen[entry_id] = Insertion(layer, entry)
    return None


def _mend(
    plan: RepairPlan, layers: list[Layer], earlier: Insertion, later: Insertion, profile: Profile | None
) -> bool:
    """Plan a change that leaves one of the two insertions, and return whether there is a safe one."""
    if earlier.layer.bundle is None or profile is None:
        return _remove(plan, earlier)
    if earlier.layer.bundle == later.layer.bundle and profile.bundles().count(earlier.layer.bundle) == 1:
        return False
    # The home's row also serves profiles that lack the bundle, so it cannot become an override.
    if later.layer.path == profile.patch_file and _is_plain_repeat(layers, earlier, later):
        return _turn_into_override(plan, earlier, later)
    if profile.bundles().count(earlier.layer.bundle) > 1 or _is_shadowed(layers, earlier.layer.bundle):
        profile.drop_bundle(earlier.layer.bundle)
        return True
    return False


def _remove(plan: RepairPlan, insertion: Insertion) -> bool:
    path = insertion.layer.path
    text = plan.read(path)
    shorter = without_entry(text, insertion.entry["id"])
    if shorter != text:
        plan.texts[path] = never_empty(shorter)
    return shorter != text


def _is_plain_repeat(layers: list[Layer], earlier: Insertion, later: Insertion) -> bool:
    """Whether both insert the same plugin, and no row overrides its id."""
    rows = (row for layer in layers if layer.bundle for row in layer.rows)
    overridden = any(
        isinstance(row, dict) and row.get("id") == later.entry["id"] for row in (*rows, *later.layer.rows)
    )
    return earlier.entry.get("name") == later.entry.get("name") and not overridden


def _turn_into_override(plan: RepairPlan, earlier: Insertion, later: Insertion) -> bool:
    keys = dict.fromkeys([*later.entry, *earlier.entry])
    changes = {key: later.entry.get(key) for key in keys if later.entry.get(key) != earlier.entry.get(key)}
    if not _remove(plan, later):
        return False
    if changes:
        path = later.layer.path
        plan.texts[path] = with_row(plan.read(path), {"id": later.entry["id"], **changes})
    return True


def _is_shadowed(layers: list[Layer], bundle: str) -> bool:
    """Whether the bundle does nothing but insert entries that later layers replace."""
    last = max(position for position, layer in enumerate(layers) if layer.bundle == bundle)
    rows = [row for layer in layers if layer.bundle == bundle for row in layer.rows]
    replaced = [
        entry["id"] for layer in layers[last + 1 :] for entry in inserted(layer.rows) if "id" in entry
    ]
    only_inserts = all(isinstance(row, dict) and "insert" in row for row in rows)
    return only_inserts and all(entry.get("id") in replaced for entry in inserted(rows))
