"""Plays scenarios in one real DSH, stock or with dshsuite, and notes what came of each."""

import base64
import itertools
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import zstandard

from dshsuite.client import HomeControl
from dshsuite.client.progress import ProgressWatch
from dshsuite.client.sessions import find_session
from dshsuite.config.scope import Scope
from dshsuite.contracts.models import Route
from dshsuite.demo.cache import PrefixCache
from dshsuite.demo.script import Hang, Say, call
from dshsuite.errors import Refusal
from dshsuite.features.checkpoints import api as checkpoints
from dshsuite.features.checks.api import set_check
from dshsuite.features.inbox.tables import UnreadTurns
from dshsuite.features.routing.health import RouteHealth
from dshsuite.home.entry import installed_entry
from dshsuite.store.journal import Journal
from tests.differential.scenarios import (
    ENDINGS,
    FILES,
    REFUSALS,
    Delegation,
    Interruption,
    SlashCommand,
    Turn,
)
from tests.modes.test_web import png
from tests.support import PATIENCE, ProbedWeb, eventually

PROVIDER = "deepseek-official"
SUMMARY_PROMPT = "You are now acting as a compaction engine"
FILLER = " Mind the conventions of the project." * 20
"""DSH rejects a summary that is no shorter than what it replaces."""
POLL_SECONDS = 0.15
QUICK_RETRIES = {"mode": "normal", "maxRetries": 2, "backoff": {"initialDelayMs": 5, "maxDelayMs": 10}}


@dataclass
class Outcome:
    session: str
    workspace: Path
    achieved: set[str] = field(default_factory=set)
    """What was accepted or completed, such as `action 2: image accepted`."""
    charges: list = field(default_factory=list)
    """Of the session's own requests."""
    efforts: set = field(default_factory=set)
    rejected: list[str] = field(default_factory=list)
    shown: set[str] = field(default_factory=set)
    """What dshsuite showed of it meanwhile: `progress`, `unread`, a restore and the parts of the chip."""
    cache: PrefixCache = field(default_factory=PrefixCache)


class Player:
    def __init__(self, sandbox, own_model):
        self.sandbox = sandbox
        self.model = sandbox.model
        self.own_model = own_model
        self.outcomes = {}
        self.is_stock = not installed_entry(sandbox.home)
        self._endings = itertools.cycle(ENDINGS)
        sandbox.configure_plugin("llm-deepseek", {"retryPolicy": QUICK_RETRIES})
        sandbox.configure_plugin("agent-default-model", {"provider": PROVIDER, "model": own_model})

    def play(self, scenarios):
        """Returns the outcome for each seed. All scenarios share two boots."""
        with ProbedWeb(self.sandbox) as self.dsh:
            for scenario in scenarios:
                workspace = self.sandbox.workspace(f"work{scenario.seed}", FILES)
                (workspace / "dot.png").write_bytes(base64.b64decode(png()["data"]))
                outcome = self.outcomes[scenario.seed] = Outcome(self.dsh.create(workspace), workspace)
                if scenario.has_check and not self.is_stock:
                    set_check(HomeControl(self.sandbox.home), Scope(session=outcome.session), "true")
                self._play_part(scenario, scenario.before_restart, first_number=1)
        with ProbedWeb(self.sandbox) as self.dsh:
            for scenario in scenarios:
                self._play_part(scenario, scenario.after_restart, len(scenario.before_restart) + 1)
        for outcome in self.outcomes.values():
            outcome.achieved |= self._achievements_in_log(outcome.session)
            if not self.is_stock:
                self._review(outcome)
        return self.outcomes

    def _review(self, outcome):
        """Look at the session's check, and take back all its changes."""
        control, small = HomeControl(self.sandbox.home), outcome.workspace / "small.py"
        checks = Journal(control.db).of_kind("check")
        outcome.shown |= {str(entry.text) for entry in checks if entry.session == outcome.session}
        record = checkpoints.record_of(control, find_session(control, outcome.session))
        checkpoints.catch_up(control, record)
        plan = record.plan_typed(None, (), is_undo=False, typed_in=outcome.workspace)
        if plan.is_needed:
            checkpoints.restore(control, record, plan)
            outcome.shown.add("restored")
        if small.read_text() != FILES["small.py"] or (outcome.workspace / "new.py").exists():
            outcome.shown.add("wrong restore")

    def _play_part(self, scenario, actions, first_number):
        outcome, model = self.outcomes[scenario.seed], self.model
        if self.sandbox.home.state_file.exists():  # Each scenario has to find out what its provider lacks.
            RouteHealth(HomeControl(self.sandbox.home).db).clear(Route(PROVIDER, self.own_model, "max"))
        for number, action in enumerate(actions, first_number):
            self._set_up_provider(scenario.provider_lacks, outcome.cache)
            with suppress(Refusal):  # Then it is not achieved, which is all that is compared.
                self._act(outcome, f"action {number}", action)
            outcome.charges += [charge for charge in model.bill if charge.session == outcome.session]
            outcome.efforts |= {request.effort for request in model.requests}
            outcome.rejected += model.rejected

    def _set_up_provider(self, lacks, cache):
        self.model.cache = PrefixCache()  # So that the reset spares the last scenario's.
        self.model.reset()
        self.model.cache = cache
        if lacks == "other models":
            self.model.served = {self.own_model}
        elif lacks in REFUSALS:
            self.model.outages[self.own_model, "max"] = REFUSALS[lacks]

    def _act(self, outcome, name, action):
        session = outcome.session
        match action:
            case SlashCommand(line):
                if self.dsh.command(session, line)["kind"] == "success":
                    outcome.achieved.add(f"{name}: {line}")
            case Turn(replies, has_image, outage):
                if outage:
                    self.model.outages[self.own_model] = outage
                last_words = Say(f"{name}: finished{next(self._endings)}")
                self._prompt(outcome, name, [*replies, last_words], [png()] if has_image else [])
                self.dsh.wait(session)
                if has_image and self.model.of(session)[-1].has_image:
                    outcome.achieved.add(f"{name}: image seen")
            case Interruption(replies, is_cancelled):
                self._prompt(outcome, name, [*replies, Hang()])
                if is_cancelled:
                    self.dsh.cancel(session)
                    self.dsh.wait(session)
            case Delegation():
                self._delegate(outcome, name, action)

    def _script(self, session, *lines):
        def claims(request):
            return request.session == session and SUMMARY_PROMPT not in json.dumps(request.messages[-1])

        self.model.follow(lines, claims)

    def _prompt(self, outcome, name, replies, images=()):
        """Returns once the last reply has been asked for, or the turn has ended without it."""
        *earlier, last = replies
        session, is_last = outcome.session, threading.Event()
        watch = ProgressWatch(self.sandbox.home, session)
        self._script(session, *earlier, lambda _request: is_last.set() or last)
        self.dsh.prompt(session, name + FILLER, *images)

        def is_over():
            if not self.is_stock:
                outcome.shown |= self._look(session, watch)
            return is_last.wait(POLL_SECONDS) or not self.dsh.is_running(session)

        eventually(is_over)

    def _look(self, session, watch):
        """Follow a turn as an open panel and an open browser do."""
        with self.dsh.opener.open(f"{self.dsh.url}/api/dshsuite/chip?session={session}") as response:
            shown = {part["name"] for part in json.load(response)}
        unread = UnreadTurns(HomeControl(self.sandbox.home).db).all()
        seen = {"progress": watch.read(), "unread": session in unread}
        return shown | {name for name, is_seen in seen.items() if is_seen}

    def _delegate(self, outcome, name, delegation):
        """The child starts work once its parent is idle, so that both hosts see one order of events."""
        session, errand = outcome.session, f"The errand of {name}."
        parent_is_idle, child_has_finished = threading.Event(), threading.Event()

        def is_child(request):
            return request.session not in (session, None) and errand in request.user_text

        def child_lines():
            for reply in delegation.child_replies:
                yield lambda _request, reply=reply: parent_is_idle.wait(PATIENCE) and reply
            yield lambda _request: parent_is_idle.wait(PATIENCE) and child_has_finished.set()

        self.model.follow(child_lines(), is_child)
        start = call(delegation.tool, description="errand", prompt=errand)
        self._script(session, Say(f"{name}: heard of its child"))  # A later script goes first.
        try:
            self._prompt(outcome, name, [start, Say(f"{name}: finished")])
            self.dsh.wait(session)
            asked = len(self.model.of(session))
        finally:
            parent_is_idle.set()
        if any(is_child(request) for request in list(self.model.requests)) or asked > 1:
            eventually(lambda: len(self.model.of(session)) > asked)
            self.dsh.wait(session)
        if child_has_finished.is_set():
            outcome.achieved.add(f"{name}: child finished")

    def _achievements_in_log(self, session):
        """The last words of each turn that completed, and each tool call that succeeded."""
        (log,) = self.sandbox.home.root.glob(f"sessions/*/{session}/session.*.jsonl.zstd")
        with zstandard.open(log, "rb") as file:
            events = [json.loads(line) for line in file.read().splitlines()]
        achieved, action, words, calls, numbers = set(), "", "", {}, itertools.count(1)
        for event in events:
            match event:
                case {"type": "user/message", "data": {"source": {"kind": "user"}, "content": content}}:
                    action, numbers = content[0]["text"].removesuffix(FILLER), itertools.count(1)
                case {"type": "assistant/message", "data": {"message": {"content": [*_, {"text": text}]}}}:
                    words = text
                case {"type": "tool/call", "data": {"callId": call_id, "name": tool}}:
                    calls[call_id] = f"{action}: call {next(numbers)}, {tool}"
                case {"type": "tool/result", "data": {"message": message}} if not message.get("isError"):
                    achieved.add(calls[message["source"]["callId"]])
                case {"type": "turn/end", "data": {"reason": {"kind": "completed"}}}:
                    achieved.add(words)
        return achieved
