"""Finds the faults in a home's patch files and profiles, and plans their repair."""

import re
from dataclasses import replace
from pathlib import Path

from dshsuite.errors import Refusal
from dshsuite.features.plugins.package import MANIFEST
from dshsuite.features.plugins.repair import syntax
from dshsuite.features.plugins.repair.duplicates import mend_duplicates
from dshsuite.features.plugins.repair.layers import Layer, Profile, read_layers
from dshsuite.features.plugins.repair.links import mend_links
from dshsuite.features.plugins.repair.manifests import mend_manifest, report_bundles
from dshsuite.features.plugins.repair.plan import FileFault, RepairPlan
from dshsuite.home import Home
from dshsuite.home.files import read_text
from dshsuite.home.patch import inserted, parse_rows
from dshsuite.i18n import _


def replaced_plugins() -> dict[str, str]:
    """Return the plugins that dshsuite replaces, each with the conflict that running both causes."""
    return {
        "dsh-tier-router": _("both choose the model and guard commands"),
        "dsh-model-router-lite": _("both choose the model of subagents"),
        "dsh-graded-mode": _("both claim /graded and its tools"),
        "dsh-memory-router": _("both rewrite tool results"),
        "dsh-router-standard": _("both replace the persona"),
        "dsh-super-injector": _("both claim the dev_* tools"),
    }


def examine(home: Home) -> RepairPlan:
    plan = RepairPlan()
    _mend_syntax(plan, home.patch_file)
    mend_duplicates(plan, lambda: list(read_layers(plan, [home.patch_file])), None)
    _report_rivals(plan, list(read_layers(plan, [home.patch_file])), None)
    for manifest in sorted((home.root / "profiles").glob(f"*/{MANIFEST}")):
        profile = Profile(home, manifest.parent.name, plan)
        _mend_syntax(plan, profile.patch_file)
        if not mend_manifest(profile):
            continue
        mend_links(profile)
        report_bundles(profile)
        mend_duplicates(plan, profile.layers, profile)
        _report_rivals(plan, profile.layers(), profile)
    _skip_non_utf8_files(plan)
    return plan


def _mend_syntax(plan: RepairPlan, path: Path) -> None:
    try:
        text = plan.read(path)
    except OSError as error:
        plan.report(
            FileFault("patch", "error", path, str(error), _("DSH does not boot until this is mended."))
        )
        return
    problem = path.exists() and syntax.problem_of(path, text)
    if problem:
        plan.texts[path] = syntax.mended(path, text)
        plan.report(FileFault("patch", "error", path, problem))
    elif "\ufffd" in str(parse_rows(path, text)):  # In a comment it does no harm.
        garbled = _("DSH reads a value in {path} garbled, as it is not UTF-8.", path=path)
        plan.report(FileFault("patch", "warning", path, garbled, _("Save it as UTF-8.")))


def _skip_non_utf8_files(plan: RepairPlan) -> None:
    """Leave files that are not UTF-8 to the user, as writing them back would garble their text."""
    for path in list(plan.texts):
        try:
            read_text(path)
        except Refusal as refusal:
            del plan.texts[path]
            plan.faults = [
                replace(fault, advice=fault.advice or str(refusal)) if fault.path == path else fault
                for fault in plan.faults
            ]


def _report_rivals(plan: RepairPlan, layers: list[Layer], profile: Profile | None) -> None:
    rows = (row for layer in layers for row in layer.rows if isinstance(row, dict) and "disabled" in row)
    is_off = {str(row.get("id")): row["disabled"] is True for row in rows}
    read = {layer.bundle for layer in layers}
    for layer in layers:
        for entry in inserted(layer.rows):
            if not is_off.get(str(entry.get("id")), entry.get("disabled") is True):
                _report_rival(plan, layer.bundle or str(entry.get("name")), layer, profile)
    if profile:
        for bundle in (name for name in profile.bundles() if name not in read):
            _report_rival(plan, bundle, Layer(profile.manifest_file, [], bundle), profile)


def _report_rival(plan: RepairPlan, source: str, layer: Layer, profile: Profile | None) -> None:
    for name, clash in replaced_plugins().items():
        if name in re.split(r"[/\\]", source):
            place, advice = layer.path, _("Remove its row from that file.")
            if layer.bundle and profile:
                place = profile.manifest_file
                advice = _(
                    "Run dsh plugin --profile {profile} remove {name}.", profile=profile.name, name=source
                )
            text = _("{name} in {path} fights with dshsuite: {clash}.", name=name, path=place, clash=clash)
            plan.report(FileFault("rival", "warning", place, text, advice))
