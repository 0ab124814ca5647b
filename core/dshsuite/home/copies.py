"""The record of each isolated copy. It lies under `suite`, where no model can change it."""

import re
from hashlib import sha256
from pathlib import Path
from typing import Literal

from msgspec import Struct

from dshsuite.home import Home
from dshsuite.home.files import read_json, write_json

_KEY_IN_PATH = re.compile(r"isolated[/\\]([0-9a-f]{12})[/\\]")


class CopyRecord(Struct, frozen=True):
    session: str
    project: str
    """The folder for which the session was started."""
    folder: str
    """Its counterpart in the copy, where the session works."""
    source_root: str
    """All that was copied: the project, or the repository that holds it."""
    copy_root: str
    created_at: float
    state: Literal["unfinished", "ready", "removed"] = "unfinished"
    brought: tuple[str, ...] = ()
    """The ignored folders that were copied too."""
    commits: tuple[str, ...] = ()
    """Where the project's branches stood. Any other commit at the tip of a branch is the agent's."""
    merged_at: float | None = None
    """When a merge last left nothing behind."""

    @property
    def key(self) -> str:
        return copy_key(self.session)


def copy_key(session: str) -> str:
    """Return the name of a session's folder in `Home.copies`. It is short, as Windows limits paths."""
    return sha256(session.encode()).hexdigest()[:12]


def record_file(home: Home, key: str) -> Path:
    return home.copy_records / f"{key}.json"


def save_record(home: Home, record: CopyRecord) -> None:
    write_json(record_file(home, record.key), record)


def read_record(home: Home, key: str) -> CopyRecord | None:
    return read_json(record_file(home, key), CopyRecord)


def all_records(home: Home) -> list[CopyRecord]:
    """Return the records, oldest first."""
    records = (read_record(home, file.stem) for file in home.copy_records.glob("*.json"))
    return sorted(filter(None, records), key=lambda record: record.created_at)


def record_at(home: Home, folder: str | None) -> CopyRecord | None:
    """Return the record of the copy that holds `folder`. For any other folder this reads no file."""
    found = _KEY_IN_PATH.search(folder or "")
    return read_record(home, found[1]) if found else None


def real_project(home: Home, folder: str) -> str:
    """Return the project for which a folder of a copy stands, and any other folder as it is."""
    record = record_at(home, folder)
    return real_project(home, record.project) if record else folder
