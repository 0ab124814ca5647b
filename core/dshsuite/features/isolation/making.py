"""Copies a project as it is. The project is only read."""

import os
import shutil
import sqlite3
import stat
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from glob import iglob
from pathlib import Path

from msgspec.structs import replace

from dshsuite.errors import Refusal
from dshsuite.features.isolation.listing import CountedFiles
from dshsuite.features.isolation.packs import ContentPacker
from dshsuite.features.isolation.removal import delete_files
from dshsuite.features.isolation.repository import GitFolders, clone
from dshsuite.features.isolation.settings import IsolationSettings
from dshsuite.features.isolation.store import BaseFile, CopyStore, moved_link
from dshsuite.home import Home
from dshsuite.home.copies import CopyRecord, copy_key, read_record, record_file, save_record
from dshsuite.home.folders import outermost
from dshsuite.home.paths import typed_path
from dshsuite.home.private import open_private
from dshsuite.home.untrusted import OPEN_FLAGS, read_start
from dshsuite.i18n import phrase
from dshsuite.trees.disk import kind_of
from dshsuite.trees.survey import UNSETTLED, changed_after, stamp_of
from dshsuite.trees.versions import MAX_FILE_BYTES, Version, split
from dshsuite.trees.workspace import WorkspaceFolder
from dshsuite.trees.writing import write_all


def make_copy(home: Home, session: str, project: str, settings: IsolationSettings) -> CopyRecord:
    """Return the session's copy, after making it if need be. One that fails leaves nothing behind."""
    key = copy_key(session)
    record = read_record(home, key)
    if record and record.state == "ready":
        return record
    folder = Path(WorkspaceFolder.at(project, home).root)
    if not folder.is_dir():
        raise Refusal(phrase("{folder} is not a folder.", folder=folder))
    source, found = _choose_source(home, folder, settings)
    root = typed_path(home.copies) / key / Path(source.root).name
    inner = root / folder.relative_to(source.root)
    record = CopyRecord(session, str(folder), str(inner), source.root, str(root), time.time())
    delete_files(home, record)
    save_record(home, record)
    try:
        home.copies.mkdir(mode=0o700, exist_ok=True)
        record = _fill(home, record, found, _brought(source, folder, settings))
    except (OSError, sqlite3.Error) as error:
        delete_files(home, record)
        record_file(home, key).unlink()
        raise Refusal(phrase("The project could not be copied: {error}", error=error)) from None
    save_record(home, record)
    return record


def _choose_source(
    home: Home, folder: Path, settings: IsolationSettings
) -> tuple[WorkspaceFolder, CountedFiles]:
    """Return the repository that holds the folder, or the folder alone if it is no part of one."""
    top = next((each for each in (folder, *folder.parents) if GitFolders.of(each)), folder)
    try:
        source = WorkspaceFolder.at(top, home)
    except Refusal:  # The repository is the user's home.
        source = WorkspaceFolder.at(folder, home)
    found = CountedFiles(source, settings.files)
    if source.root != str(folder) and source.relative(folder) not in found.folders:
        source = WorkspaceFolder.at(folder, home)
        found = CountedFiles(source, settings.files)
    if sum(status.st_size for status in found.files.values()) > settings.megabytes * 1_000_000:
        too_large = phrase(
            "The folder's files take more than {limit} MB. Add some to .gitignore, or raise {key}.",
            limit=f"{settings.megabytes:,g}",
            key="isolation.megabytes",
        )
        raise Refusal(too_large)
    return source, found


def _brought(source: WorkspaceFolder, folder: Path, settings: IsolationSettings) -> tuple[str, ...]:
    names = (
        name
        for pattern in settings.bring
        for name in iglob(pattern, root_dir=folder, recursive=True, include_hidden=True)  # noqa: PTH207
    )
    paths = (source.relative(typed_path((folder / name).parent) / Path(name).name) for name in names)
    allowed = (
        path for path in paths if path and not any(each.startswith(f"{path}/") for each in source.excluded)
    )
    return tuple(Path(path).as_posix() for path in outermost(allowed))


def _fill(home: Home, record: CopyRecord, found: CountedFiles, brought: tuple[str, ...]) -> CopyRecord:
    source, root = Path(record.source_root), Path(record.copy_root)
    trees = [path for path in brought if kind_of((source / path).lstat()) == "folder"]
    files = found.files | {path: (source / path).lstat() for path in brought if path not in trees}
    for folder in dict.fromkeys((*found.folders, *(split(path)[0] for path in files))):
        os.makedirs(f"{root}/{folder}", exist_ok=True)  # noqa: PTH103
    with (
        closing(CopyStore(home, record)) as store,
        open_private(store.packs_file, "wb") as packs,
        ThreadPoolExecutor(1) as thread,
        store.db.transaction(),
    ):
        packer = ContentPacker(packs, thread)
        store.set_base(sorted(_copy_files(store, packer, files)))
        store.add_packed(packer.finish())
    for path in trees:
        _copy_untracked(record, source / path, root / path)
    git = GitFolders.of(source)
    if git:
        clone(git, root, Path(record.folder))
    commits = tuple({*git.tips().values()}) if git else ()
    return replace(record, state="ready", created_at=time.time(), brought=tuple(trees), commits=commits)


def _copy_files(
    store: CopyStore, packer: ContentPacker, files: dict[str, os.stat_result]
) -> Iterator[tuple[str, BaseFile]]:
    record, started = store.record, time.time_ns()
    for path, status in files.items():
        source, target = f"{record.source_root}/{path}", f"{record.copy_root}/{path}"
        try:
            if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
                content, mode = read_start(source, 2 * MAX_FILE_BYTES), status.st_mode & 0o777
                written = _write_like(status, target, content)
                version: Version | None = Version("file", mode, len(content), packer.save(content))
            else:
                _copy_untracked(record, Path(source), Path(target))
                version, written = store.look_at(record.copy_root, path), os.lstat(target)
                if version and version.kind == "link":
                    packer.save(store.content(version) or b"")
        except FileNotFoundError:  # It was deleted after the walk.
            continue
        if version:
            stamp = UNSETTLED if changed_after(status, started) else stamp_of(written)
            yield path, BaseFile(version, stamp)


def _write_like(source: os.stat_result, target: str, content: bytes) -> os.stat_result:
    """Create a file with the source's mode, and with its times, or builds would start over."""
    mode = source.st_mode & 0o777
    handle = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL | OPEN_FLAGS, mode | stat.S_IWUSR)
    file = target if sys.platform == "win32" else handle  # A handle saves looking up the path.
    try:
        write_all(handle, content)
        os.utime(file, ns=(source.st_atime_ns, source.st_mtime_ns))
        status = os.stat(file)  # noqa: PTH116
        if status.st_mode & 0o777 != mode:
            os.chmod(file, mode)  # noqa: PTH101
            status = os.stat(file)  # noqa: PTH116
        return status
    finally:
        os.close(handle)


def _copy_untracked(record: CopyRecord, source: Path, target: Path) -> None:
    """Copy a file, a link or a whole folder without storing it. What is there already stays."""
    kind = kind_of(source.lstat())
    if kind == "folder":
        target.mkdir(parents=True, exist_ok=True)
        for entry in source.iterdir():
            _copy_untracked(record, entry, target / entry.name)
    elif kind == "link":
        moved = moved_link(os.readlink(source), record.source_root, record.copy_root)  # noqa: PTH115
        with suppress(FileExistsError):
            target.symlink_to(moved, source.is_dir())
    elif kind == "file" and not os.path.lexists(target):
        shutil.copy2(source, target)
