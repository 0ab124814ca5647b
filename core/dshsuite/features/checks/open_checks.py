"""The checks of the sessions that an engine holds open."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.files import ChangedText
from dshsuite.features.checks.lapses import has_pass_lapsed
from dshsuite.features.checks.record import CheckRecord
from dshsuite.features.checks.settings import CheckSettings
from dshsuite.features.checks.tables import SessionChecks
from dshsuite.redaction import without_secrets
from dshsuite.store.live import LiveSessions

NEED = "check"


@dataclass
class OpenCheck:
    record: CheckRecord
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held from a run until its verdict."""
    is_in_turn: bool = False
    steps: int = 0
    """Counts those of the session and its subagents."""
    saw_failure: bool = False
    """A command of the model has failed in this turn."""
    goal_blocked: str | None = None
    """The reason for which the model has given up its DSH goal in this turn."""
    products: dict[str, int] = field(default_factory=dict)
    """The files that checks have created, such as a build, with the hash of their latest text."""

    @property
    def is_working(self) -> bool:
        return self.is_in_turn or self.record.activity is not None

    def note_products(self, files: Iterable[ChangedText]) -> None:
        """Take in what a run of a check has changed."""
        for file in files:
            if file.before is None or self.products.get(file.path) == hash(file.before):
                self.products[file.path] = hash(file.after)

    def is_product(self, file: ChangedText) -> bool:
        return self.products.get(file.path) == hash(file.after)


class OpenChecks:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._stored = SessionChecks(services.db)
        self._live = LiveSessions(services.db)
        self._open: dict[str, OpenCheck] = {}

    def of(self, agent: Agent) -> OpenCheck:
        """Return the check of the agent's root session, as it stands under the present command."""
        command = self._services.config.section(CheckSettings, agent.scope).command
        opened = self._open.get(agent.root)
        if opened is None:
            opened = self._open[agent.root] = OpenCheck(self._load(agent.root, command))
        if opened.record.command != command and not opened.lock.locked():
            opened.record = opened.record.for_command(command)
            self.save(agent, opened.record)
            self.stop_waiting(agent)
        if not (opened.is_in_turn or opened.lock.locked()):
            self._drop_lapsed_pass(agent, opened.record)
        return opened

    def close(self, agent: Agent) -> None:
        self._open.pop(agent.id, None)

    def save(self, agent: Agent, record: CheckRecord) -> None:
        self._stored.save(agent.root, record)

    async def settle(self, agent: Agent, record: CheckRecord) -> bool:
        """Store a verdict before the turn ends. Return whether the session now waits for the user."""
        self.save(agent, record)
        status, effort = record.status, record.effort
        is_news = effort.runs or effort.blocked
        need = status.text if status and status.needs_user and is_news else None
        self._live.set_need(agent.root, NEED, need)
        await self._services.db.flush()  # Until it is written, the check shows as still to come.
        return need is not None

    def stop_waiting(self, agent: Agent) -> None:
        self._live.set_need(agent.root, NEED, None)

    def _drop_lapsed_pass(self, agent: Agent, record: CheckRecord) -> None:
        if has_pass_lapsed(self._services.home, self._services.db, agent.root, record):
            record.forget_pass()
            self.save(agent, record)

    def _load(self, session: str, command: str | None) -> CheckRecord:
        record = self._stored.of(session) or CheckRecord(command, ran_at=self._services.clock())
        if record.command == without_secrets(command):
            record.command = command
        if record.activity:  # Its engine ended before the verdict.
            record.activity, record.is_due, record.ran_at = None, True, record.accepted_at
        return record


class CheckHandlers(Feature):
    """Base class for the handlers that share the open checks."""

    def __init__(self, services: Services, checks: OpenChecks) -> None:
        super().__init__(services)
        self.checks = checks
