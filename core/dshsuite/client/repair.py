"""Plans what `doctor --fix` changes."""

import sys

from dshsuite.client import HomeControl
from dshsuite.client.install import verify_engine
from dshsuite.errors import Refusal
from dshsuite.features.plugins.api import RepairPlan, examine
from dshsuite.home.bundled import bundled_profiles
from dshsuite.home.entry import ENTRY_ID, missing_path, our_entry
from dshsuite.home.patch import PatchFile


def plan_repair(control: HomeControl) -> RepairPlan:
    """Plan the repair of DSH's own files, and of our installation if it is missing or out of date."""
    plan, patch = examine(control.home), PatchFile(control.home)
    try:
        text = plan.read(patch.path)
    except (Refusal, OSError):
        return plan  # It is among the plan's faults.
    entry = patch.find_in(text, ENTRY_ID)
    needs_row = missing_path(entry) if entry else not bundled_profiles(control.home)
    if needs_row:
        verify_engine(sys.executable)
        plan.texts[patch.path] = patch.edited(text, ENTRY_ID, our_entry(control.home))
    return plan
