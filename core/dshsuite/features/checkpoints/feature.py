"""Has each call that may write recorded, and tells other features what has changed."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.files import (
    ChangesSince,
    FileHistories,
    FileHistory,
    MarkFiles,
    PresentTexts,
    WorkChanges,
)
from dshsuite.contracts.hooks import AgentStopped, SessionsDeleted, Tidy, TurnEnded, TurnStopping
from dshsuite.errors import Refusal
from dshsuite.features.checkpoints.commands import RestoreCommands
from dshsuite.features.checkpoints.messages import (
    ListReadingTools,
    TurnStarted,
    WriteDetached,
    WriteFinished,
    WriteStarting,
)
from dshsuite.features.checkpoints.notices import RestoreNotices
from dshsuite.features.checkpoints.provenance import file_histories
from dshsuite.features.checkpoints.settings import CheckpointSettings
from dshsuite.features.checkpoints.since import changed_texts, present_texts
from dshsuite.features.checkpoints.store import stores_folder
from dshsuite.features.checkpoints.tables import CheckpointTables
from dshsuite.features.checkpoints.tools import READING_TOOLS, files_written
from dshsuite.features.checkpoints.unrecorded import changed_by, describe_call
from dshsuite.features.checkpoints.upkeep import forget_sessions
from dshsuite.features.checkpoints.worker import WorkspaceWorker
from dshsuite.features.checkpoints.writers import CallFilter, WritingCall
from dshsuite.home.gaps import gaps_of
from dshsuite.home.paths import typed_path
from dshsuite.i18n import Phrase, phrase
from dshsuite.trees.workspace import WorkspaceFolder

WAIT_SECONDS = 30
"""How long a call waits for its checkpoint before it runs without one."""
TURNED_OFF = phrase("Checkpoints are turned off ({key}).", key="checkpoints.enabled")


class SessionWork:
    """What an engine holds for a root session."""

    def __init__(self) -> None:
        self.turn = 1
        self.worker: WorkspaceWorker | None = None
        self.jobs: set[asyncio.Future[None]] = set()
        """Those that record what calls have changed, until they are done."""
        self.failures: list[tuple[int, Phrase]] = []
        self.failed_at = 0.0
        """When a call last went without a checkpoint."""


class Checkpoints(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._tables = CheckpointTables(services.db)
        self._sessions: dict[str, SessionWork] = {}

    def parts(self) -> list[Feature]:
        return [RestoreCommands(self.services), RestoreNotices(self.services)]

    @on(ListReadingTools)
    async def list_reading_tools(self, _hook: ListReadingTools) -> list[str]:
        return [*READING_TOOLS, *self.bus.tools]  # Ours write only through calls of DSH's tools.

    @on(TurnStarted)
    async def start_turn(self, agent: Agent, hook: TurnStarted) -> None:
        self._work_of(agent).turn = hook.turn
        with suppress(Refusal):  # It is said when a call goes unsaved.
            worker = self._worker_of(agent)
            self._queue(agent, worker, worker.start_turn, agent.root, hook.turn, hook.running)

    @on(WriteStarting)
    async def save_before(self, agent: Agent, hook: WriteStarting) -> None:
        self._work_of(agent).turn = hook.turn
        files = files_written(hook)
        if files == []:
            return
        try:
            worker = self._worker_of(agent)
        except Refusal as refusal:
            self._report(agent, refusal.args[0])
            await self._note_unrecorded(agent, hook)
            return
        saving = self._queue(agent, worker, self._begin, worker, agent, hook, files)
        await asyncio.wait([saving], timeout=WAIT_SECONDS)
        if not saving.done():
            self._report(agent, phrase("A call went ahead after waiting {seconds} s.", seconds=WAIT_SECONDS))
        if not saving.done() or saving.exception():
            await self._note_unrecorded(agent, hook)

    @on(WriteDetached)
    async def leave_running(self, agent: Agent, hook: WriteDetached) -> None:
        self._record(agent, WorkspaceWorker.leave_unattended, _is_call(agent, hook.call))
        await self._await_saved(agent)

    @on(WriteFinished)
    async def save_after(self, agent: Agent, hook: WriteFinished) -> None:
        self._record(agent, WorkspaceWorker.end, _is_call(agent, hook.call))
        await self._await_saved(agent)

    @on(TurnStopping)
    async def finish_saving(self, agent: Agent, _hook: TurnStopping) -> None:
        """Wait until the turn's changes are saved, so that what the user does next is not among them."""
        await self._await_saved(agent)

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, _hook: TurnEnded) -> None:
        if not agent.is_child:
            self._record(agent, WorkspaceWorker.leave_unattended, lambda writer: writer.session == agent.root)

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        if agent.root not in self._sessions:
            return
        self._record(agent, WorkspaceWorker.end, lambda writer: writer.agent == agent.id)
        if all(other is agent or other.root != agent.root for other in self.bus.agents.values()):
            worker = self._sessions.pop(agent.root).worker
            if worker and worker not in self._workers():
                worker.stop()

    @on(FileHistories)
    async def describe_files(self, agent: Agent, hook: FileHistories) -> dict[str, FileHistory] | None:
        with suppress(Refusal):
            worker = self._worker_of(agent)
            return await worker.submit(lambda: file_histories(worker.recorder, agent.root, hook.paths))
        return None

    @on(MarkFiles)
    async def mark_files(self, agent: Agent, _hook: MarkFiles) -> float:
        worker = self._work_of(agent).worker
        return await worker.submit(time.time) if worker else time.time()

    @on(ChangesSince)
    async def list_changes(self, agent: Agent, asked: ChangesSince) -> WorkChanges:
        work, files = self._work_of(agent), WorkChanges().files
        with suppress(Refusal):
            worker = self._worker_of(agent)
            files = await worker.submit(lambda: changed_texts(worker.recorder.store, agent.root, asked))
        if work.failed_at > asked.since:
            await self.services.db.flush()  # The latest calls may be still to be written.
        calls = self._tables.unrecorded(agent.root, asked.since, asked.until)
        unrecorded = await asyncio.to_thread(changed_by, calls, agent.project or "") if calls else {}
        return WorkChanges(files, self._gap_since(agent, asked.since, has_calls=bool(calls)), unrecorded)

    @on(PresentTexts)
    async def read_texts(self, agent: Agent, asked: PresentTexts) -> dict[str, str] | None:
        with suppress(Refusal):
            worker = self._worker_of(agent)
            return await worker.submit(lambda: present_texts(worker.recorder.store, asked.includes))
        return None

    @on(Tidy)
    async def tidy(self, _hook: Tidy) -> None:
        for worker in self._workers():
            self.bus.spawn(_sweep(worker))

    @on(SessionsDeleted)
    async def forget(self, hook: SessionsDeleted) -> None:
        try:
            await asyncio.to_thread(forget_sessions, stores_folder(self.services.home), hook.sessions)
        except (OSError, sqlite3.Error) as error:
            raise Refusal(str(error)) from error

    async def _note_unrecorded(self, agent: Agent, hook: WriteStarting) -> None:
        call = await asyncio.to_thread(describe_call, hook, agent.project or "")
        self._tables.add_unrecorded(agent.root, time.time(), call)

    def _gap_since(self, agent: Agent, since: float, *, has_calls: bool) -> Phrase | None:
        """Return why changes may be missing. The calls may be those that an earlier engine saw."""
        work = self._work_of(agent)
        if has_calls or work.failed_at > since:
            failures = work.failures or self._tables.failures(agent.root)
            return failures[-1][1] if failures else TURNED_OFF
        if any(gap.until > since for gap in gaps_of(self.services.home, agent.root)):
            return phrase("The session ran without the engine for a while.")
        return None

    def _begin(
        self, worker: WorkspaceWorker, agent: Agent, hook: WriteStarting, files: list[str] | None
    ) -> None:
        """Save what a call may replace. This runs on the worker's thread."""
        if hook.tool == "bash" and not worker.recorder.store.has_snapshot:
            files = None  # Only a walk finds out that the folder is past a limit.
        place = typed_path(Path(hook.cwd or agent.cwd or worker.folder.root, *files or ()))
        path = worker.folder.relative(place) if files else None
        if path is None and (files or not place.is_relative_to(worker.folder.root)):
            worker.remark_outside(agent.root, hook.turn, str(place))
        if path or not files:
            named = path if path and path.isprintable() else None  # Any other is found by a walk.
            worker.begin(
                WritingCall(agent.id, hook.call, agent.root, hook.turn, worker.host, named, hook.command)
            )

    def _record(
        self, agent: Agent, job: Callable[[WorkspaceWorker, CallFilter], None], is_chosen: CallFilter
    ) -> None:
        """Queue a job that records what the chosen calls have changed."""
        work = self._work_of(agent)
        with suppress(Refusal):
            worker = work.worker or self._worker_of(agent)  # A restarted engine has no worker yet.
            queued = self._queue(agent, worker, job, worker, is_chosen)
            work.jobs.add(queued)
            queued.add_done_callback(work.jobs.discard)

    async def _await_saved(self, agent: Agent) -> None:
        jobs = self._work_of(agent).jobs
        if jobs:
            await asyncio.wait(jobs, timeout=WAIT_SECONDS)

    def _queue(
        self, agent: Agent, worker: WorkspaceWorker, job: Callable[..., None], *arguments: object
    ) -> "asyncio.Future[None]":
        """Queue a job whose failure is reported even if nobody waits for it."""
        queued = worker.submit(job, *arguments)

        def report(_done: object) -> None:
            error = queued.exception()
            if error:
                is_expected = isinstance(error, Refusal)
                self._report(agent, phrase("{error}", error=error if is_expected else repr(error)))

        queued.add_done_callback(report)
        return queued

    def _report(self, agent: Agent, reason: Phrase) -> None:
        """Note that the turn's changes may be incomplete. The Timeline gets each reason once."""
        work = self._sessions.get(agent.root) or SessionWork()
        work.failed_at = time.time()
        if (work.turn, reason) in work.failures:
            return
        if reason != TURNED_OFF and all(reason != earlier for _turn, earlier in work.failures):
            self.journal.record(
                agent.root, "checkpoint", phrase("no checkpoint: {why}", why=reason), "warning"
            )
        work.failures.append((work.turn, reason))
        self._tables.add_failure(agent.root, work.turn, reason)

    def _work_of(self, agent: Agent) -> SessionWork:
        return self._sessions.setdefault(agent.root, SessionWork())

    def _worker_of(self, agent: Agent) -> WorkspaceWorker:
        """Return the worker of the agent's workspace. Raises `Refusal` if it gets no checkpoints."""
        settings, work = self.settings(CheckpointSettings, agent), self._work_of(agent)
        if not settings.enabled:
            raise Refusal(TURNED_OFF)
        if work.worker is None:
            home = self.services.home
            folder = WorkspaceFolder.at(agent.project, home)
            shared = (worker for worker in self._workers() if worker.folder == folder)
            work.worker = next(shared, None) or WorkspaceWorker(home, folder, self.host.id, settings.limits)
        work.worker.limits = settings.limits
        return work.worker

    def _workers(self) -> set[WorkspaceWorker]:
        return {work.worker for work in self._sessions.values() if work.worker}


def _is_call(agent: Agent, call: str) -> CallFilter:
    return lambda writer: (writer.agent, writer.call) == (agent.id, call)


async def _sweep(worker: WorkspaceWorker) -> None:
    with suppress(Refusal):  # It is logged, and tried again at the next time.
        await worker.submit(worker.tidy)
