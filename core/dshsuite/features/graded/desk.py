"""The runs of the sessions that this engine serves. A change is saved once its copy is on disk."""

import asyncio
from dataclasses import dataclass, field
from typing import get_args

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.feature import Feature, Services
from dshsuite.features.graded.copies import RunFile, RunFiles
from dshsuite.features.graded.decisions import forked
from dshsuite.features.graded.guides import Guides
from dshsuite.features.graded.labels import stage_phrase
from dshsuite.features.graded.progress import need_of
from dshsuite.features.graded.rows import RunRows
from dshsuite.features.graded.run import Run
from dshsuite.features.graded.settings import GradedSettings
from dshsuite.features.graded.store import DamagedRun, LogKind, Runs
from dshsuite.i18n import Phrase, phrase
from dshsuite.store.journal import Level
from dshsuite.store.live import LiveSessions

STOPPED = "off"
"""The key of the guide that tells the model that a run was ended."""


@dataclass(eq=False)
class OpenRun:
    rows: RunRows
    run: Run
    nudges: int = 0
    stalled: bool = False
    noted: dict[LogKind, list[str]] = field(default_factory=dict)
    offered: set[str] = field(default_factory=set)
    """The guides that the current step carries."""
    early: set[str] = field(default_factory=set)
    """Messages that were written before the plan was shown, and so cannot be about it."""

    def has(self, kind: LogKind, key: str) -> bool:
        return key in self.noted.get(kind, ())


class OpenRuns:
    def __init__(self, services: Services) -> None:
        self.runs = Runs(services.db)
        self.reviewing: set[str] = set()
        """Sessions for which a reviewer is being started."""
        self.reviewers: set[str] = set()
        self._services = services
        self._copies = RunFiles(services.home)
        self._saving = asyncio.Lock()
        self._live = LiveSessions(services.db)
        self._open: dict[str, OpenRun] = {}
        self._damage: dict[str, DamagedRun] = {}

    def get(self, session: str) -> OpenRun | None:
        return self._open.get(session)

    def run_of(self, agent: Agent) -> Run:
        if damage := self._damage.get(agent.id):
            raise DamagedRun(*damage.args)
        return self._open[agent.id].run if agent.id in self._open else Run()

    def is_damaged(self, agent: Agent) -> bool:
        return agent.id in self._damage

    def settings(self, agent: Agent) -> GradedSettings:
        return self._services.config.section(GradedSettings, agent.scope)

    def restore_all(self) -> None:
        """Put back what the database has lost. It reads every copy, so it is a job for the writer."""
        for copy in self._copies.all():
            RunRows(self.runs, copy.session, copy.number).restore(copy, self._report_restored)

    def _report_restored(self, session: str) -> None:
        self._services.journal.record(
            session, "graded", phrase("graded run restored from its copy"), "warning"
        )

    async def open(self, agent: Agent) -> None:
        try:
            opened = self._load(agent.id)
            if opened:
                self._open[agent.id] = opened
                self.show_need(agent)
            elif agent.is_new and agent.forked_from:
                source = self._load(agent.forked_from)
                if source and source.run.stage != "off":
                    await self.begin(agent, forked(source.run))
        except DamagedRun as damage:
            self._damage[agent.id] = damage
            self._live.set_need(agent.id, "graded", phrase("{text}", text=damage))
            self.record(agent, phrase("{text}", text=damage), "error")

    def _load(self, session: str) -> OpenRun | None:
        """Returns the session's current run, from its copy if that is ahead of the database."""
        row, copy = self.runs.of_session(session), self._copies.of(session)
        if copy and copy.is_missing_from(self.runs):
            rows, run = RunRows(self.runs, session, copy.number), copy.run
            rows.restore(copy, self._report_restored)
            if row is None or row.id != copy.number:
                return OpenRun(rows, run)
        elif row:
            rows, run = RunRows(self.runs, session, row.id), self.runs.state(row.id)
        else:
            return None
        noted = {kind: self.runs.noted(row.id, kind) for kind in get_args(LogKind)}
        return OpenRun(rows, run, row.nudges, row.stalled, noted)

    def close(self, agent: Agent) -> None:
        self._open.pop(agent.id, None)
        self._damage.pop(agent.id, None)
        self.reviewers.discard(agent.id)

    async def begin(self, agent: Agent, run: Run) -> OpenRun:
        """Give the session a new run, which archives the one before."""
        before, opened = self._open.get(agent.id), OpenRun(RunRows(self.runs, agent.id), run)
        self._open[agent.id] = opened
        try:
            await self._store(agent, opened.rows, run)
        except OSError:
            if self._open.get(agent.id) is opened:
                del self._open[agent.id]
                if before:
                    self._open[agent.id] = before
            raise
        self._damage.pop(agent.id, None)
        self.show_need(agent)
        return opened

    async def save(self, agent: Agent, run: Run) -> None:
        """Memory changes first, so that whoever comes meanwhile builds on it. A failure takes that back."""
        opened = self._open.get(agent.id) or await self.begin(agent, run)
        if run == opened.run:
            return
        before, opened.run = opened.run, run
        try:
            await self._store(agent, opened.rows, run)
        except OSError:
            if opened.run is run:
                opened.run = before
            raise
        self.show_need(agent)
        if run.stage != before.stage:
            self.record(agent, phrase("graded stage: {stage}", stage=stage_phrase(run.stage)))

    async def _store(self, agent: Agent, rows: RunRows, run: Run) -> None:
        async def in_turn() -> None:
            async with self._saving:
                copy = RunFile(rows.number, agent.id, agent.project, self._services.clock(), run)
                await asyncio.to_thread(self._copies.save, copy)
                rows.save(copy)

        await asyncio.shield(in_turn())  # Memory has the change, even if the turn is stopped now.

    def note(self, opened: OpenRun, kind: LogKind, key: str) -> None:
        opened.rows.change(Runs.note, kind, key)
        opened.noted.setdefault(kind, []).append(key)

    def set_nudges(self, agent: Agent, nudges: int, *, stalled: bool = False) -> None:
        opened = self._open.get(agent.id)
        if opened and (opened.nudges, opened.stalled) != (nudges, stalled):
            opened.rows.change(Runs.set_nudges, nudges, stalled=stalled)
            opened.nudges, opened.stalled = nudges, stalled
            self.show_need(agent)

    def record(self, agent: Agent, text: Phrase, level: Level = "info") -> None:
        self._services.journal.record(agent.id, "graded", text, level)

    def show_need(self, agent: Agent) -> None:
        opened = self._open.get(agent.id)
        if opened:
            need = need_of(opened.run, self.settings(agent), opened.stalled)
            self._live.set_need(agent.id, "graded", need)


class RunHandlers(Feature):
    """A part of the feature. All of them work at one desk."""

    def __init__(self, services: Services, desk: OpenRuns) -> None:
        super().__init__(services)
        self.desk = desk

    def guides(self, agent: Agent) -> Guides:
        return Guides(self.desk.run_of(agent), self.desk.settings(agent))

    def now(self) -> int:
        """In milliseconds, as a run keeps its times."""
        return round(self.services.clock() * 1000)
