"""Holds a model's tool call until the user has answered."""

import asyncio
import secrets

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import EngineStarted
from dshsuite.errors import Refusal
from dshsuite.features.plugins.messages import DecideProposal
from dshsuite.features.plugins.settings import PluginSettings
from dshsuite.features.plugins.store import JOURNAL_KIND, PluginStore, Proposal
from dshsuite.home.hosts import read_notes
from dshsuite.i18n import Phrase, _, phrase
from dshsuite.store.live import LiveSessions


class Approvals(Feature):
    """The proposals that wait for the user. The waiting call keeps the code, so an id approves only that."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._store = PluginStore(services.db)
        self._live = LiveSessions(services.db)
        self._waiting: dict[str, asyncio.Future[DecideProposal]] = {}

    @on(EngineStarted)
    async def withdraw_orphaned_proposals(self, _hook: EngineStarted) -> None:
        """Withdraw the proposals of an earlier engine or of an ended DSH, for which no call is waiting."""
        others = {note.id for note in read_notes(self.services.home) if note.is_running} - {self.host.id}
        self._store.keep_proposals(others)

    @on(DecideProposal)
    async def decide(self, decision: DecideProposal) -> str:
        waiting = self._waiting.get(decision.id)
        if waiting is None or waiting.done():
            raise Refusal(_("Nothing with the id {id} waits for approval.", id=decision.id))
        waiting.set_result(decision)
        return _("Approved.") if decision.approved else _("Rejected.")

    def pending(self, agent: Agent) -> list[Proposal]:
        return [each for each in self._store.proposals({self.host.id}) if each.session == agent.id]

    async def require(self, agent: Agent, title: Phrase, shown: str) -> None:
        """Wait for the user's approval. Raise `Refusal` if they reject it or do not answer in time."""
        proposal = Proposal(secrets.token_hex(4), agent.id, self.host.id, title, shown, self.services.clock())
        answer = self._waiting[proposal.id] = asyncio.get_running_loop().create_future()
        self.services.db.later(self._store.propose, proposal)
        self._live.set_need(agent.id, proposal.id, phrase("approve in Plugins: {title}", title=title))
        try:
            decision = await asyncio.wait_for(answer, self.settings(PluginSettings, agent).approval_timeout)
        except TimeoutError:
            text = phrase("not answered: {title}", title=title)
            self.journal.record(agent.id, JOURNAL_KIND, text, "warning")
            raise Refusal("The user did not answer in time. Nothing was done.") from None
        finally:
            del self._waiting[proposal.id]
            self._store.withdraw(proposal.id)
            self._live.set_need(agent.id, proposal.id, None)
        if not decision.approved:
            self.journal.record(agent.id, JOURNAL_KIND, phrase("you rejected: {title}", title=title))
            raise Refusal(f"The user rejected this. Nothing was done. {decision.reason}".strip())
        self.journal.record(agent.id, JOURNAL_KIND, phrase("you approved: {title}", title=title))
