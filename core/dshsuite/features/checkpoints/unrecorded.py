"""For calls that ran without a checkpoint: which of the files that they name have changed since."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct

from dshsuite.features.checkpoints.messages import WriteStarting
from dshsuite.features.checkpoints.tools import FILE_TOOLS
from dshsuite.redaction import redacted
from dshsuite.text import one_line

MAX_PATHS = 500
TEXT_LENGTH = 200


class UnrecordedCall(Struct, frozen=True):
    text: str
    stamps: dict[str, str]
    """How each path that it names was before it ran. A folder's path ends with a slash."""


def describe_call(call: WriteStarting, workspace: str) -> UnrecordedCall:
    """Look at the files that a call names, before it runs."""
    start, command = Path(call.cwd or workspace), redacted(call.command)
    is_file_tool = call.tool in FILE_TOOLS and call.path
    places = [start / str(call.path)] if is_file_tool else islice(_named_in(command, start), MAX_PATHS)
    stamps = {}
    for place in (Path(os.path.normpath(each)) for each in places):
        if place.is_relative_to(workspace) and str(place).isprintable():
            stamp = _stamp_of(place)
            stamps[place.relative_to(workspace).as_posix() + ("/" if stamp == "folder" else "")] = stamp
    return UnrecordedCall(call.tool if is_file_tool else one_line(command, TEXT_LENGTH), stamps)


def changed_by(calls: Iterable[UnrecordedCall], workspace: str) -> dict[str, list[str]]:
    """Return each path that has changed since a call named it, with those calls."""
    changed = defaultdict(list)
    for number, call in enumerate(calls, 1):
        for path, stamp in call.stamps.items():
            if _stamp_of(Path(workspace, path)) != stamp:
                changed[path].append(f"{number}. {call.text}")
    return changed


def _named_in(command: str, start: Path) -> Iterator[Path]:
    folders = [start, *(start / name for name in re.findall(r"""\bcd +["']?([^\s;&|"']+)""", command))]
    for word in dict.fromkeys(re.findall(r"[\w.*/\\+@-]+", command)):
        for folder in dict.fromkeys(folders):
            is_pattern = "*" in word and not word.startswith(("/", "\\"))
            names = glob.iglob(word, root_dir=folder) if is_pattern else [word]  # noqa: PTH207 - never raises
            yield from (folder / name for name in names if "." in name or _stamp_of(folder / name))


def _stamp_of(path: Path) -> str:
    """Return a text that changes when the file does, or an empty one if there is no file."""
    try:
        status = path.stat()
        return "folder" if path.is_dir() else f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"
    except (OSError, ValueError):
        return ""
