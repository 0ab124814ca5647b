"""Makes and sets up isolated copies, keeps their sessions in them, and removes those that are finished."""

import asyncio
import logging
import sqlite3
from collections.abc import Collection
from pathlib import Path

from dshsuite.config.scope import Scope
from dshsuite.contracts.agent import Agent
from dshsuite.contracts.checks import RunInShell
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStopped, Denial, SessionsDeleted, Tidy, ToolCall
from dshsuite.contracts.isolation import MakeCopy, SetUpCopy
from dshsuite.contracts.step import Note, Step, StepPlan
from dshsuite.datafiles import Texts
from dshsuite.errors import Refusal
from dshsuite.features.isolation.making import make_copy
from dshsuite.features.isolation.removal import copies_lock, holds_work, remove_copy
from dshsuite.features.isolation.settings import IsolationSettings
from dshsuite.home.copies import CopyRecord, all_records, record_at, record_file
from dshsuite.home.hosts import read_notes
from dshsuite.home.paths import typed_path
from dshsuite.i18n import phrase
from dshsuite.store.live import LiveSessions

log = logging.getLogger(__name__)

TEXTS = Texts(Path(__file__).with_name("texts.yaml"))
DAY = 86_400


class Isolation(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._home = services.home
        self._live = LiveSessions(services.db)
        self._copying = asyncio.Lock()  # Copies in several threads would only slow each other, and the steps.
        self._notes: dict[str, list[Note]] = {}
        self._kept: set[CopyRecord] = set()
        """Old copies that were found to hold work. They are not walked again until their next merge."""

    @on(MakeCopy)
    async def make(self, hook: MakeCopy) -> str:
        settings = self.services.config.section(IsolationSettings, Scope(hook.project, hook.session))
        async with self._copying:
            record = await asyncio.to_thread(make_copy, self._home, hook.session, hook.project, settings)
        return record.folder

    @on(SetUpCopy)
    async def set_up(self, agent: Agent, _hook: SetUpCopy) -> None:
        record, settings = record_at(self._home, agent.cwd), self.settings(IsolationSettings, agent)
        if record is None:
            return
        self.journal.record(agent.id, "isolation", phrase("works in a copy of {path}", path=record.project))
        texts = [TEXTS.fill("in_copy", folder=record.folder, project=record.project)]
        if settings.setup and settings.setup.strip():
            texts += await self._run_setup(agent, settings.setup, settings.setup_timeout)
        self._notes[agent.id] = [Note("isolation", text) for text in texts]

    async def _run_setup(self, agent: Agent, command: str, seconds: float) -> list[str]:
        """Return what the agent must be told about it."""
        try:
            result = await self.bus.ask(RunInShell(command, seconds, "Set up the isolated copy"), agent)
            assert result
            label, output, has_passed = result.label, result.output, result.outcome == "passed"
        except Refusal as refusal:
            label, output, has_passed = phrase("could not run"), str(refusal), False
        self.journal.record(agent.id, "isolation", phrase("set-up command: {result}", result=label))
        return (
            [] if has_passed else [TEXTS.fill("setup_failed", result=label, command=command, output=output)]
        )

    @on(Step)
    async def tell(self, agent: Agent, _step: Step) -> StepPlan | None:
        notes = self._notes.pop(agent.id, None)
        return StepPlan(notes=tuple(notes)) if notes else None

    @on(AgentStopped)
    async def forget(self, agent: Agent, _hook: AgentStopped) -> None:
        self._notes.pop(agent.id, None)

    @on(ToolCall)
    async def keep_inside(self, agent: Agent, call: ToolCall) -> Denial | None:
        """A task often names the project's own paths, and DSH's sandbox may be off."""
        record = record_at(self._home, agent.project or agent.cwd)
        if record and call.name in ("write", "edit") and isinstance(call.arguments, dict):
            named = str(call.arguments.get("file_path")).replace("\0", "")
            path = typed_path(Path(call.cwd or record.folder, named))
            if path.is_relative_to(record.source_root) and not path.is_relative_to(record.copy_root):
                counterpart = record.copy_root / path.relative_to(record.source_root)
                return Denial(TEXTS.fill("outside", path=counterpart))
        return None

    @on(Tidy)
    async def tidy(self, _hook: Tidy) -> None:
        self.bus.spawn(self._sweep(()))

    @on(SessionsDeleted)
    async def follow_deletion(self, hook: SessionsDeleted) -> None:
        await self._sweep(hook.sessions)

    async def _sweep(self, deleted: Collection[str]) -> None:
        for record in await asyncio.to_thread(all_records, self._home):
            settings = self.services.config.section(IsolationSettings, Scope(record.project))
            age = self.services.clock() - (record.merged_at or record.created_at)
            # A copy that is being made, or whose session is being started, is not in use yet.
            is_old = age > max(settings.keep_days * DAY, 600) and record.state != "removed"
            is_due = record.session in deleted or (is_old and record not in self._kept)
            if is_due and not self._in_use(record):
                try:
                    await asyncio.to_thread(self._remove, record, settings, record.session in deleted)
                except (Refusal, OSError, sqlite3.Error) as error:
                    log.warning("The copy %s is kept: %s", record.copy_root, error)
                    self._kept.add(record)

    def _in_use(self, record: CopyRecord) -> bool:
        live = self._live.on({note.id for note in read_notes(self._home) if note.is_running})
        return any(Path(session.cwd or "").is_relative_to(record.copy_root) for session in live.values())

    def _remove(self, record: CopyRecord, settings: IsolationSettings, is_deleted: bool) -> None:
        with copies_lock(self._home):
            if holds_work(self._home, record, settings.files):
                self._kept.add(record)
                return
            remove_copy(self._home, record)
            if is_deleted:
                record_file(self._home, record.key).unlink()
