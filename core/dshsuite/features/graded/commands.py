"""Carries out the user's orders, which come as the `/graded` command, in a message or from the panel."""

from collections.abc import Iterator

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import Deliver
from dshsuite.contracts.declarations import command, on
from dshsuite.contracts.feature import Services
from dshsuite.contracts.step import IncomingMessage
from dshsuite.errors import Refusal
from dshsuite.features.graded.decisions import decide, node_of_order
from dshsuite.features.graded.guides import review_key
from dshsuite.features.graded.labels import proofs_label
from dshsuite.features.graded.open_runs import STOPPED, OpenRuns, RunHandlers
from dshsuite.features.graded.orders import (
    NODE_VERBS,
    GradedOrder,
    command_in,
    decision_in,
    mode_in,
    parse_command,
)
from dshsuite.features.graded.periods import Periods
from dshsuite.features.graded.progress import need_of
from dshsuite.features.graded.run import Run
from dshsuite.features.graded.store import Tries
from dshsuite.features.graded.texts import lines, quoted
from dshsuite.i18n import Phrase, _, phrase
from dshsuite.text import one_line

HINT = "TASK|status|approve|reject WHY|pass|fail WHY|reopen TITLE|revert TITLE|mode MODE|off"
TASK_CHARACTERS = 40


class UserOrders(RunHandlers):
    def __init__(self, services: Services, runs: OpenRuns) -> None:
        super().__init__(services, runs)
        self._periods = Periods(services, runs)

    @command("graded", "Run a task in which finished means checked", HINT)
    async def graded_command(self, agent: Agent, text: str) -> str:
        return await self.take_order(agent, self._parse(agent, text))

    @on(GradedOrder)
    async def take_order(self, agent: Agent, order: GradedOrder) -> str:
        answer, prompt = await self._carry_out(agent, order)
        if prompt:
            await self.host.call(prompt, agent)
        return answer

    async def handle_message(self, agent: Agent, message: IncomingMessage) -> str | None:
        """Carry out the orders in a user's message, and return what the user should be told, if anything."""
        opened = self.runs.get(agent.id)
        if opened and opened.has("heard", message.id):
            return None
        try:
            orders = list(self._orders_in(agent, message))
            # The step that carries the message is under way, so the model needs no prompt.
            answers = [(await self._carry_out(agent, order))[0] for order in orders]
        except Refusal as refusal:
            return str(refusal)
        opened = self.runs.get(agent.id)  # An order may have started or replaced the run.
        if orders and opened:
            self.runs.log(opened, "heard", message.id)
        return answers[0] if orders and orders[0].verb in ("status", "revert") else None

    def _orders_in(self, agent: Agent, message: IncomingMessage) -> Iterator[GradedOrder]:
        opened = self.runs.get(agent.id)
        too_early = opened is not None and message.id in opened.early_messages
        line = command_in(message.text)
        if line is not None:
            order = self._parse(agent, line)
            if order.verb == "approve" and too_early:
                raise Refusal(_("That approval was written before the plan was shown. Approve it again."))
            yield order
        elif opened and opened.run.is_live:
            mode, decision = mode_in(message.text), decision_in(message.text)
            if mode:
                yield mode
            shown = opened.run.stage == "review" and opened.has("delivered", review_key(opened.run))
            if shown and not too_early and decision:
                yield decision

    def _parse(self, agent: Agent, line: str) -> GradedOrder:
        return parse_command(line, Run() if self.runs.is_damaged(agent) else self.runs.run_of(agent))

    async def _carry_out(self, agent: Agent, order: GradedOrder) -> tuple[str, Deliver | None]:
        """Carry out an order. Return the answer for the user, and any message that wakes the model."""
        runs = self.runs
        if agent.is_child:
            raise Refusal(_("A subagent has no graded run. Use the session that started it."))
        await self._periods.record(agent)
        restored = await self._take_back(agent, order) if order.verb == "revert" else ""
        discarding = order.verb == "off" and runs.is_damaged(agent)
        before = Run(stage="brainstorm") if discarding else runs.run_of(agent)
        if order.verb == "status":
            return self._status(agent, before), None
        run = decide(before, order, self.now())
        title = node_of_order(before, order).title if order.verb in NODE_VERBS else ""
        answer = _confirmation(order, run, title)
        runs.record(agent, answer)
        if order.verb in ("start", "replace"):
            await runs.begin(agent, run)
            return str(answer), Deliver(order.text, from_user=True)
        if order.verb == "off":
            runs.log(await runs.begin(agent, run), "owed", STOPPED)
            return str(answer), None
        await runs.save(agent, run)
        if order.verb == "mode" or (order.verb == "pass" and (not run.current or run.current.title != title)):
            return str(answer), None
        runs.set_tries(agent, Tries())
        wake = Deliver(self.guides(agent).say(f"wake-{order.verb}", title=quoted(title)))
        return lines(str(answer), restored), wake

    async def _take_back(self, agent: Agent, order: GradedOrder) -> str:
        run, opened = self.runs.run_of(agent), self.runs.get(agent.id)
        decide(run, order, self.now())  # An order that is refused must restore nothing.
        assert opened is not None
        return await self._periods.take_back(agent, opened, node_of_order(run, order))

    def _status(self, agent: Agent, run: Run) -> str:
        opened = self.runs.get(agent.id)
        if opened is None or run.stage == "off":
            return _("Stage off, mode {mode}. /graded TASK starts a run.", mode=run.mode)
        facts = [
            _(
                "Stage {stage}, mode {mode}, {done} of {total} items done. Locked: {locks}.",
                stage=run.stage,
                mode=run.mode,
                done=run.items_done,
                total=len(run.items),
                locks=", ".join(run.locks) or _("nothing"),
            )
        ]
        if run.proofs:
            facts.append(_("Items: {proofs}.", proofs=proofs_label(run)))
        need = need_of(run, self.runs.settings(agent), opened.tries)
        if need:
            facts.append(_("Note: {need}.", need=need))
        if run.stage == "review":
            facts += [_("Check: {command}", command=command) for command in run.commands]
            facts += [_("No check: {title}", title=item.title) for item in run.unchecked_items]
        return "\n".join(facts)


def _confirmation(order: GradedOrder, run: Run, title: str) -> Phrase:
    started = phrase("Graded run started: {task}", task=one_line(order.text, TASK_CHARACTERS))
    return {
        "start": started,
        "replace": started,
        "off": phrase("Graded run ended; its plan is archived."),
        "approve": phrase("Plan approved."),
        "reject": phrase("Plan sent back; it needs your approval again."),
        "mode": phrase("Graded mode: {mode}.", mode=run.mode),
        "reopen": phrase("Reopened {title}.", title=title),
        "revert": phrase("Reopened {title}, and took back its changes.", title=title),
        "pass": phrase("You passed {title}.", title=title),
        "fail": phrase("You rejected {title}.", title=title),
    }[order.verb]
