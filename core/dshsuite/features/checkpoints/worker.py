"""One workspace in an engine. Its work runs in order on a thread of its own, so no other session waits."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import msgspec

from dshsuite.errors import Refusal
from dshsuite.features.checkpoints import upkeep
from dshsuite.features.checkpoints.recorder import Recorder
from dshsuite.features.checkpoints.settings import CheckpointLimits
from dshsuite.features.checkpoints.store import CheckpointStore, store_file, stores_folder
from dshsuite.features.checkpoints.writers import CallFilter, WritingCall, host_names
from dshsuite.home import Home
from dshsuite.i18n import phrase
from dshsuite.store.database import is_damage
from dshsuite.trees.survey import TooManyFiles, TreeSurvey
from dshsuite.trees.workspace import WorkspaceFolder

log = logging.getLogger(__name__)

ResultT = TypeVar("ResultT")

LARGE_TREE = 5_000
"""A tree of this many files is walked when a turn starts, so that a command finds little left to save."""


class WorkspaceWorker:
    """Its `submit` is for the engine's loop. The other methods are jobs for it."""

    def __init__(self, home: Home, folder: WorkspaceFolder, host: int, limits: CheckpointLimits) -> None:
        self.folder, self.limits = folder, limits
        self._is_large: bool | None = None
        self.host = host_names(home).get(host, "")
        self._home = home
        self._file = store_file(home, folder.root)
        self._recorder: Recorder | None = None
        self._thread = ThreadPoolExecutor(1, "checkpoints")

    def submit(self, job: Callable[..., ResultT], *arguments: object) -> "asyncio.Future[ResultT]":
        """Queue a job. Any failure to save comes back as a `Refusal`."""
        return asyncio.wrap_future(self._thread.submit(self._run, job, *arguments))

    def stop(self) -> None:
        """Close the store once the queued jobs are done."""
        self._thread.submit(self._close)
        self._thread.shutdown(wait=False)

    @property
    def recorder(self) -> Recorder:
        """The store is made at its first use, so a session that only reads leaves none."""
        if self._recorder and self._recorder.store.db.was_replaced():
            self._close()
        if self._recorder is None:
            self._recorder = Recorder(CheckpointStore(self._file), self.folder, self.limits, self._is_running)
        self._recorder.limits = self.limits
        return self._recorder

    def start_turn(self, session: str, turn: int, running: tuple[str, ...]) -> None:
        if self._file.exists():
            self.recorder.start_turn(session, turn, running)
        if self._is_large is None:
            self._is_large = _is_large(self.folder)
        if self._is_large:
            self.recorder.walk()
            self._keep_within_limit()

    def leave_unattended(self, is_chosen: CallFilter) -> None:
        if self._file.exists():
            self.recorder.leave_unattended(is_chosen)

    def begin(self, writer: WritingCall) -> None:
        self.recorder.begin(writer)
        self._raise_refusal(writer.path is None)

    def end(self, is_over: CallFilter) -> None:
        if not self._file.exists():
            return
        recorder = self.recorder
        was_refused = recorder.refusal is not None
        recorder.end(is_over)
        self._keep_within_limit()
        self._raise_refusal(not was_refused)

    def remark_outside(self, session: str, turn: int, path: str) -> None:
        self.recorder.store.remark(session, turn, "outside", path)

    def tidy(self) -> None:
        if self._recorder:
            upkeep.sweep(self.recorder.store)

    def _raise_refusal(self, applies: bool) -> None:
        if applies and self.recorder.refusal:
            raise Refusal(self.recorder.refusal)

    def _keep_within_limit(self) -> None:
        upkeep.keep_within(stores_folder(self._home), self.limits.store_bytes, self._file)

    def _is_running(self, host: str) -> bool:
        return host == self.host or host in host_names(self._home).values()

    def _run(self, job: Callable[..., ResultT], *arguments: object) -> ResultT:
        try:
            return job(*arguments)
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            log.warning("A checkpoint of %s failed", self.folder.root, exc_info=True)
            if not (is_damage(error) or isinstance(error, msgspec.DecodeError)):
                raise Refusal(phrase("Saving failed: {error}", error=error)) from None
            self._close()
            upkeep.discard(self._file)
            raise Refusal(phrase("The folder's checkpoints were damaged, and have been deleted.")) from None

    def _close(self) -> None:
        if self._recorder:
            self._recorder.store.close()
            self._recorder = None


def _is_large(folder: WorkspaceFolder) -> bool:
    try:
        TreeSurvey(folder.root, {}, LARGE_TREE - 1, folder.excluded)
    except TooManyFiles:
        return True
    return False
