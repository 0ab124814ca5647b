"""Serves the requests that panels and the CLI post for this host."""

import asyncio
from collections import Counter

import msgspec

from dshsuite.contracts.messages import Request
from dshsuite.contracts.requests import CatchUp
from dshsuite.engine.bus import FeatureBus
from dshsuite.engine.sessions import Sessions
from dshsuite.errors import Refusal, UsageError
from dshsuite.i18n import _, speaking
from dshsuite.store.engine_database import EngineDatabase
from dshsuite.store.requests import Claimed, Outcome, Requests

RETRY_SECONDS = 1


class RequestInbox:
    def __init__(self, db: EngineDatabase, bus: FeatureBus, sessions: Sessions, host: int) -> None:
        self._db = db
        self._requests = Requests(db)
        self._bus = bus
        self._sessions = sessions
        self._host = host
        self._is_closed = False
        self.serving: Counter[str | None] = Counter()
        """The requests that have been taken and not yet answered, by session."""
        reason = _("The engine restarted before it could answer.")
        self._requests.abandon(host, msgspec.json.encode(reason))

    async def collect(self) -> None:
        """Claim the open requests, and serve each in the background."""
        if self._is_closed or not self._requests.any_open(self._host):
            return
        self.serving += Counter([None])
        try:
            for request in await self._db.commit(self._requests.claim, self._host):
                self.serving += Counter([request.session])
                self._bus.spawn(self._serve(request))
        finally:
            self.serving -= Counter([None])

    def close(self) -> None:
        """Take no more requests, so that their senders turn to another DSH once this one has ended."""
        self._is_closed = True

    async def _serve(self, request: Claimed) -> None:
        with speaking(request.language):
            try:
                outcome = Outcome(True, msgspec.json.encode(await self._perform(request)))
            except Exception as error:
                outcome = Outcome(False, msgspec.json.encode(str(error) or type(error).__name__))
        self._requests.settle(request.id, outcome)
        self.serving -= Counter([request.session])
        await asyncio.sleep(RETRY_SECONDS)
        while self._requests.is_unanswered(request.id):  # The disk was full, and the sender still waits.
            self._requests.settle(request.id, outcome)
            await asyncio.sleep(RETRY_SECONDS)

    async def _perform(self, request: Claimed) -> object:
        if request.topic == CatchUp.__name__:
            return None
        kind = self._bus.hooks.get(request.topic)
        if kind is None or not issubclass(kind, Request):
            raise UsageError(_("This DSH runs an engine that does not know that action. Restart DSH."))
        if request.session and kind.resumes:
            await self._sessions.resume(request.session)
        if request.session and request.session not in self._bus.agents:
            raise Refusal(_("The session has closed."))
        agent = self._bus.agents[request.session] if request.session else None
        return await self._bus.ask(msgspec.json.decode(request.payload, type=kind), agent)
