"""The runs of the sessions that are open in this engine. A change counts once its run file is written."""

import asyncio
from dataclasses import dataclass, field
from typing import get_args

from msgspec.structs import replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.feature import Feature, Services
from dshsuite.features.graded.decisions import forked
from dshsuite.features.graded.guides import Guides
from dshsuite.features.graded.labels import stage_label
from dshsuite.features.graded.progress import need_of
from dshsuite.features.graded.rows import RunRows
from dshsuite.features.graded.run import Run
from dshsuite.features.graded.run_files import RunFile, RunFiles
from dshsuite.features.graded.settings import GradedSettings
from dshsuite.features.graded.store import CheckRun, DamagedRun, LogKind, Runs, Tries, WorkPeriod
from dshsuite.i18n import Phrase, phrase
from dshsuite.store.journal import Level
from dshsuite.store.live import LiveSessions

STOPPED = "off"
"""The key of the guide that tells the model that a run was ended."""


@dataclass(eq=False)
class OpenRun:
    """A run in memory, with what has been logged about it."""

    rows: RunRows
    run: Run
    tries: Tries = field(default_factory=Tries)
    logged: dict[LogKind, list[str]] = field(default_factory=dict)
    checks: list[CheckRun] = field(default_factory=list)
    periods: list[WorkPeriod] = field(default_factory=list)
    offered: set[str] = field(default_factory=set)
    """The guides that the current step carries."""
    early_messages: set[str] = field(default_factory=set)
    """Messages that were written before the plan was shown, and so cannot be about it."""
    recording: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while a period is being recorded."""

    def has(self, kind: LogKind, key: str) -> bool:
        return key in self.logged.get(kind, ())

    def checks_of(self, command: str) -> list[CheckRun]:
        return [check for check in self.checks if check.result.command == command]


class OpenRuns:
    def __init__(self, services: Services) -> None:
        self.store = Runs(services.db)
        self._services = services
        self._files = RunFiles(services.home)
        self._saving = asyncio.Lock()
        self._live = LiveSessions(services.db)
        self._open: dict[str, OpenRun] = {}
        self._damage: dict[str, DamagedRun] = {}

    def get(self, session: str) -> OpenRun | None:
        return self._open.get(session)

    def run_of(self, agent: Agent) -> Run:
        """Return the session's run, which is at stage `off` if it has none. Raises if it is damaged."""
        if agent.id in self._damage:
            raise DamagedRun(*self._damage[agent.id].args)
        return self._open[agent.id].run if agent.id in self._open else Run()

    def is_damaged(self, agent: Agent) -> bool:
        return agent.id in self._damage

    def settings(self, agent: Agent) -> GradedSettings:
        return self._services.config.section(GradedSettings, agent.scope)

    def restore_all(self) -> None:
        """Restore what the database has lost. This reads every run file, so call it with `db.later`."""
        for saved in self._files.all():
            RunRows(self.store, saved.session, saved.number).restore(saved, self._report_restored)

    def _report_restored(self, session: str) -> None:
        text = phrase("graded run restored from its copy")
        self._services.journal.record(session, "graded", text, "warning")

    async def open(self, agent: Agent) -> None:
        try:
            opened = self._load(agent.id)
            if opened:
                self._open[agent.id] = opened
                self.publish_need(agent)
            elif agent.is_new and agent.forked_from:
                source = self._load(agent.forked_from)
                if source and source.run.stage != "off":
                    await self.begin(agent, forked(source.run))
        except DamagedRun as damage:
            self._damage[agent.id] = damage
            self._live.set_need(agent.id, "graded", phrase("{text}", text=damage))
            self.record(agent, phrase("{text}", text=damage), "error")

    def _load(self, session: str) -> OpenRun | None:
        """Return the session's current run, from its run file if that is ahead of the database."""
        row, saved = self.store.of_session(session), self._files.of(session)
        if saved and saved.is_missing_from(self.store):
            rows, run = RunRows(self.store, session, saved.number), saved.run
            rows.restore(saved, self._report_restored)
            if row is None or row.id != saved.number:
                return OpenRun(rows, run)
        elif row:
            rows, run = RunRows(self.store, session, row.id), self.store.state(row.id)
        else:
            return None
        logged = {kind: self.store.logged(row.id, kind) for kind in get_args(LogKind)}
        return OpenRun(rows, run, row.tries, logged, self.store.checks(row.id), self.store.periods(row.id))

    def close(self, agent: Agent) -> None:
        self._open.pop(agent.id, None)
        self._damage.pop(agent.id, None)

    async def begin(self, agent: Agent, run: Run) -> OpenRun:
        """Give the session a new run, which archives the one before."""
        before, opened = self._open.get(agent.id), OpenRun(RunRows(self.store, agent.id), run)
        self._open[agent.id] = opened
        try:
            await self._write(agent, opened.rows, run)
        except OSError:
            if self._open.get(agent.id) is opened:
                del self._open[agent.id]
                if before:
                    self._open[agent.id] = before
            raise
        self._damage.pop(agent.id, None)
        self.publish_need(agent)
        return opened

    async def save(self, agent: Agent, run: Run) -> None:
        """Save the run. Other handlers see the change at once; it is undone if the write fails."""
        opened = self._open.get(agent.id) or await self.begin(agent, run)
        if run == opened.run:
            return
        before, opened.run = opened.run, run
        try:
            await self._write(agent, opened.rows, run)
        except OSError:
            if opened.run is run:
                opened.run = before
            raise
        self.publish_need(agent)
        if run.stage != before.stage:
            self.record(agent, phrase("graded stage: {stage}", stage=stage_label(run.stage)))

    async def _write(self, agent: Agent, rows: RunRows, run: Run) -> None:
        async def write_in_order() -> None:
            async with self._saving:
                saved = RunFile(rows.number, agent.id, agent.project, self._services.clock(), run)
                await asyncio.to_thread(self._files.save, saved)
                rows.save(saved)

        await asyncio.shield(write_in_order())  # Memory has changed, so finish even if the turn is stopped.

    def log(self, opened: OpenRun, kind: LogKind, key: str) -> None:
        opened.rows.change(Runs.log, kind, key)
        opened.logged.setdefault(kind, []).append(key)

    def set_tries(self, agent: Agent, tries: Tries) -> None:
        opened = self._open.get(agent.id)
        if opened and opened.tries != tries:
            opened.rows.change(Runs.set_tries, tries)
            opened.tries = tries
            self.publish_need(agent)

    def halt(self, agent: Agent, reason: Phrase) -> None:
        """Take no more check-ins until the user has acted."""
        self.set_tries(agent, replace(self._open[agent.id].tries, halt=reason))
        self.record(agent, reason, "warning")

    def record(self, agent: Agent, text: Phrase, level: Level = "info") -> None:
        self._services.journal.record(agent.id, "graded", text, level)

    def publish_need(self, agent: Agent) -> None:
        """Let panels see what the run needs from the user, if anything."""
        opened = self._open.get(agent.id)
        if opened:
            need = need_of(opened.run, self.settings(agent), opened.tries)
            self._live.set_need(agent.id, "graded", need)


class RunHandlers(Feature):
    """Base class for the handlers that share the open runs."""

    def __init__(self, services: Services, runs: OpenRuns) -> None:
        super().__init__(services)
        self.runs = runs

    def guides(self, agent: Agent) -> Guides:
        return Guides(self.runs.run_of(agent), self.runs.settings(agent))

    def now(self) -> int:
        """Return the time in milliseconds, the unit of a run's times."""
        return round(self.services.clock() * 1000)
