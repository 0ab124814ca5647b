"""`doctor --fix`: a plan that can be shown first, carried out and undone."""

import sys
from pathlib import Path

from dshsuite.client import HomeControl
from dshsuite.client.health import missing_path
from dshsuite.client.install import ENTRY_ID, our_entry, verify_engine
from dshsuite.errors import Refusal
from dshsuite.features.plugins.repair import backups
from dshsuite.features.plugins.repair.examine import examine
from dshsuite.features.plugins.repair.plan import Plan
from dshsuite.home.patch import PatchFile


def plan_repair(control: HomeControl) -> Plan:
    """The mending of DSH's own files, and then of a missing or stale installation."""
    plan, patch = examine(control.home), PatchFile(control.home)
    try:
        text = plan.read(patch.path)
    except (Refusal, OSError):
        return plan  # It is among the plan's faults.
    entry = patch.find_in(text, ENTRY_ID)
    if entry is None or missing_path(entry):
        verify_engine(sys.executable)
        plan.texts[patch.path] = patch.edited(text, ENTRY_ID, our_entry(control.home))
    return plan


def repair(control: HomeControl, plan: Plan) -> Path:
    """Returns the backup's folder."""
    control.require_writable()
    return backups.carry_out(control.home, plan)


def undo_repair(control: HomeControl) -> list[str]:
    control.require_writable()
    return backups.undo(control.home)
