"""The runs of the sessions that this engine serves. Every change reaches the database before memory."""

from dataclasses import dataclass, field

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.feature import Feature, Services
from dshsuite.features.graded.copies import Copies
from dshsuite.features.graded.decisions import forked
from dshsuite.features.graded.guides import Guides
from dshsuite.features.graded.labels import stage_phrase
from dshsuite.features.graded.progress import need_of
from dshsuite.features.graded.run import Run
from dshsuite.features.graded.settings import GradedSettings
from dshsuite.features.graded.store import DamagedRun, Happening, Runs
from dshsuite.i18n import Phrase, phrase
from dshsuite.store.journal import Level
from dshsuite.store.live import LiveSessions

STOPPED = "off"
"""The key of the guide that tells the model that a run was ended."""


@dataclass(eq=False)
class OpenRun:
    id: int
    run: Run
    nudges: int = 0
    stalled: bool = False
    noted: dict[Happening, list[str]] = field(default_factory=dict)
    offered: set[str] = field(default_factory=set)
    """The guides that the current step carries."""
    early: set[str] = field(default_factory=set)
    """Messages that were written before the plan was shown, and so cannot be about it."""

    def has(self, kind: Happening, key: str) -> bool:
        return key in self.noted.get(kind, ())


class Desk:
    def __init__(self, services: Services) -> None:
        self.runs = Runs(services.db)
        self.reviewing: set[str] = set()
        """Sessions for which a reviewer is being started."""
        self.reviewers: set[str] = set()
        self._services = services
        self._copies = Copies(services.home, self.runs)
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
        for session in self._copies.restore_all():
            self._report_restored(session)

    def _report_restored(self, session: str) -> None:
        self._services.journal.record(
            session, "graded", phrase("graded run restored from its copy"), "warning"
        )

    def open(self, agent: Agent) -> None:
        if self._copies.restore(agent.id):
            self._report_restored(agent.id)
        row = self.runs.of_session(agent.id)
        source = self.runs.of_session(agent.forked_from) if agent.is_new and agent.forked_from else None
        try:
            if row:
                kinds: tuple[Happening, ...] = ("delivered", "owed", "heard")
                noted = {kind: self.runs.noted(row.id, kind) for kind in kinds}
                self._open[agent.id] = OpenRun(
                    row.id, self.runs.state(row.id), row.nudges, row.stalled, noted
                )
                self.show_need(agent)
            elif source and source.stage != "off":
                self.begin(agent, forked(self.runs.state(source.id)))
        except DamagedRun as damage:
            self._damage[agent.id] = damage
            self._live.set_need(agent.id, "graded", phrase("{text}", text=damage))
            self.record(agent, phrase("{text}", text=damage), "error")

    def close(self, agent: Agent) -> None:
        self._open.pop(agent.id, None)
        self._damage.pop(agent.id, None)
        self.reviewers.discard(agent.id)

    def begin(self, agent: Agent, run: Run) -> OpenRun:
        """Give the session a new run, which archives the one before."""
        number = self._copies.save(None, agent.id, agent.project, run, self._services.clock())
        self._damage.pop(agent.id, None)
        self._open[agent.id] = OpenRun(number, run)
        self.show_need(agent)
        return self._open[agent.id]

    def save(self, agent: Agent, run: Run) -> None:
        opened = self._open.get(agent.id) or self.begin(agent, run)
        if run != opened.run:
            self._copies.save(opened.id, agent.id, agent.project, run, self._services.clock())
            before, opened.run = opened.run, run
            self.show_need(agent)
            if run.stage != before.stage:
                self.record(agent, phrase("graded stage: {stage}", stage=stage_phrase(run.stage)))

    def note(self, opened: OpenRun, kind: Happening, key: str) -> None:
        with self.runs.db.if_possible():
            self.runs.note(opened.id, kind, key)
        opened.noted.setdefault(kind, []).append(key)

    def set_nudges(self, agent: Agent, nudges: int, *, stalled: bool = False) -> None:
        opened = self._open[agent.id]
        if (opened.nudges, opened.stalled) != (nudges, stalled):
            with self.runs.db.if_possible():
                self.runs.set_nudges(opened.id, nudges, stalled=stalled)
            opened.nudges, opened.stalled = nudges, stalled
            self.show_need(agent)

    def record(self, agent: Agent, text: Phrase, level: Level = "info") -> None:
        self._services.journal.record(agent.id, "graded", text, level)

    def show_need(self, agent: Agent) -> None:
        opened = self._open[agent.id]
        self._live.set_need(agent.id, "graded", need_of(opened.run, self.settings(agent), opened.stalled))


class Part(Feature):
    """A part of the feature. All of them work at one desk."""

    def __init__(self, services: Services, desk: Desk) -> None:
        super().__init__(services)
        self.desk = desk

    def guides(self, agent: Agent) -> Guides:
        return Guides(self.desk.run_of(agent), self.desk.settings(agent))

    def now(self) -> int:
        """In milliseconds, as a run keeps its times."""
        return round(self.services.clock() * 1000)
