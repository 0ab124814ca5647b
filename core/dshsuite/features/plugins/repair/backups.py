"""Carries out a repair plan after making a backup, and undoes the latest repair."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from dshsuite.errors import Refusal
from dshsuite.features.plugins.repair.plan import RepairPlan
from dshsuite.home import Home
from dshsuite.home.files import read_text, write_atomically
from dshsuite.home.folders import link_folder, target_of
from dshsuite.home.patch import editing
from dshsuite.i18n import _

RECORD_FILE = "changes.json"


class SavedFile(Struct, frozen=True):
    path: str
    copy: str | None
    """Its name in the backup, or None if the repair created the file."""
    before: str
    after: str


class BackupRecord(Struct, frozen=True):
    files: list[SavedFile]
    links: dict[str, str | None]
    """Each link's earlier target, or None if the repair created the link."""


def carry_out(home: Home, plan: RepairPlan) -> Path:
    """Back up what the plan changes, make the changes, and return the backup's folder."""
    with editing(home):
        for path in plan.texts:
            if read_text(path) != plan.originals[path]:
                raise Refusal(_("{path} has just changed. Nothing was written: try again.", path=path))
        backup = _backups(home) / datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")
        backup.mkdir(parents=True)
        files = []
        for number, (path, text) in enumerate(plan.texts.items()):
            copy = f"{number}-{path.name}" if path.exists() else None
            if copy:
                shutil.copyfile(path, backup / copy)
            files.append(SavedFile(str(path), copy, plan.originals[path], text))
        record = BackupRecord(files, {str(link): target_of(link) for link in plan.links})
        (backup / RECORD_FILE).write_bytes(msgspec.json.encode(record))
        for path, text in plan.texts.items():
            write_atomically(path, text)
        for link, target in plan.links.items():
            _set_link(link, target)
    return backup


def undo(home: Home) -> list[str]:
    """Restore the latest backup and return its paths. Refuse if one of the files has been edited since."""
    with editing(home):
        latest = max(_backups(home).glob(f"*/{RECORD_FILE}"), default=None)
        if latest is None:
            raise Refusal(_("There is no repair to undo."))
        record = msgspec.json.decode(latest.read_bytes(), type=BackupRecord)
        for file in record.files:
            if read_text(Path(file.path)) not in (file.before, file.after):
                places = {"path": file.path, "at": latest.parent}
                raise Refusal(_("{path} was edited after the repair. Its backup is in {at}.", **places))
        for file in record.files:
            if file.copy:
                shutil.copyfile(latest.parent / file.copy, file.path)
            else:
                Path(file.path).unlink(missing_ok=True)
        for link, target in record.links.items():
            _set_link(Path(link), Path(target) if target else None)
        shutil.rmtree(latest.parent)
    return [*(file.path for file in record.files), *record.links]


def _backups(home: Home) -> Path:
    return home.suite / "backups"


def _set_link(link: Path, target: Path | None) -> None:
    """Point the link at `target`, or with None remove it. Real files in its place are never touched."""
    if target_of(link):
        link.unlink()
    if target and not link.exists():
        link_folder(link, target)
