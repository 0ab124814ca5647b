"""The row in DSH's patch file that loads our adapter."""

import json
import sys
from pathlib import Path

from dshsuite.home import Home
from dshsuite.home.patch import Entry, Expression, PatchFile

ENTRY_ID = "dshsuite"
ADAPTER = Path(__file__).parents[1] / "adapter" / "index.mjs"


def our_entry(home: Home) -> Entry:
    # An older DSH does not boot when a row's file is missing, as ours is once its environment is removed.
    is_gone = f'!process.getBuiltinModule("fs").existsSync({json.dumps(str(ADAPTER))})'
    return {
        "id": ENTRY_ID,
        "name": str(ADAPTER),
        "disabled": Expression(is_gone),
        "config": {"python": sys.executable, "home": str(home.root)},
    }


def installed_entry(home: Home) -> Entry | None:
    return PatchFile(home).find(ENTRY_ID)


def missing_path(entry: Entry) -> str | None:
    """Return the path of the adapter or the interpreter, if our row names one that no longer exists."""
    config = entry.get("config")
    paths = (entry.get("name"), config.get("python") if isinstance(config, dict) else None)
    return next((str(path) for path in paths if not Path(str(path)).exists()), None)
