"""The limits of a worker, which the adapter stores in `suite/workers` and enforces."""

import logging
from pathlib import Path

import msgspec

from dshsuite.contracts.calls import ChildLimits, ChildTask
from dshsuite.features.routing.texts import TEXTS
from dshsuite.home.files import write_json

log = logging.getLogger(__name__)

DELEGATING_TOOLS = ("subagent", "subagent_fork", "workflow", "tier_worker")


def limits_of(task: ChildTask) -> ChildLimits | None:
    """Return the limits that a task sets on its worker, or None if it sets none."""
    if not (task.persona or task.deny_tools) and task.allow_tools is None and task.max_depth is None:
        return None
    return ChildLimits(
        refusal=TEXTS["forbidden_tool"],
        persona=task.persona,
        allow_tools=task.allow_tools,
        deny_tools=task.deny_tools,
        max_depth=task.max_depth,
        deny_at_max_depth=DELEGATING_TOOLS,
    )


def upgrade_stored_limits(folder: Path) -> None:
    """Add the refusal and the delegating tools to the files of version 0.1.0, which have neither."""
    added = {"refusal": TEXTS["forbidden_tool"], "denyAtMaxDepth": DELEGATING_TOOLS}
    for file in folder.glob("*.json"):
        try:
            stored = msgspec.json.decode(file.read_bytes(), type=dict)
            if "refusal" not in stored:
                write_json(file, stored | added)
        except (OSError, msgspec.DecodeError) as error:
            log.warning("%s was not upgraded: %s", file.name, error)
