"""The user's three doors to a run: the command, a message, and a request from the panel."""

from collections.abc import Iterator

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import Deliver
from dshsuite.contracts.declarations import command, on
from dshsuite.contracts.step import Incoming
from dshsuite.errors import Refusal
from dshsuite.features.graded.decisions import decide, subject_of
from dshsuite.features.graded.desk import STOPPED, RunHandlers
from dshsuite.features.graded.guides import review_key
from dshsuite.features.graded.orders import GradedOrder, command_in, decision_in, mode_in, parse_command
from dshsuite.features.graded.progress import need_of
from dshsuite.features.graded.run import Run
from dshsuite.features.graded.wording import quoted
from dshsuite.i18n import Phrase, _, phrase
from dshsuite.text import one_line

HINT = "TASK|status|approve|reject WHY|pass|fail WHY|reopen TITLE|mode MODE|off"
ECHO = 40


class UserOrders(RunHandlers):
    @command("graded", "Run a task in which finished means checked", HINT)
    async def graded_command(self, agent: Agent, text: str) -> str:
        return await self.take_order(agent, self._parse(agent, text))

    @on(GradedOrder)
    async def take_order(self, agent: Agent, order: GradedOrder) -> str:
        answer, cue = await self._obey(agent, order)
        if cue:
            await self.host.call(cue, agent)
        return answer

    async def hear(self, agent: Agent, message: Incoming) -> str | None:
        """Act on a message from the user. Returns what they should be told, if anything."""
        opened = self.desk.get(agent.id)
        if opened and opened.has("heard", message.id):
            return None
        try:
            orders = list(self._orders_in(agent, message))
            # The step that carries the message is under way, so the model needs no cue.
            answers = [(await self._obey(agent, order))[0] for order in orders]
        except Refusal as refusal:
            return str(refusal)
        if orders and (opened := self.desk.get(agent.id)):
            self.desk.note(opened, "heard", message.id)
        return answers[0] if orders and orders[0].verb == "status" else None

    def _orders_in(self, agent: Agent, message: Incoming) -> Iterator[GradedOrder]:
        opened = self.desk.get(agent.id)
        too_early = opened is not None and message.id in opened.early
        if (line := command_in(message.text)) is not None:
            order = self._parse(agent, line)
            if order.verb == "approve" and too_early:
                raise Refusal(_("That approval was written before the plan was shown. Approve it again."))
            yield order
        elif opened and opened.run.is_live:
            if mode := mode_in(message.text):
                yield mode
            shown = opened.run.stage == "review" and opened.has("delivered", review_key(opened.run))
            if shown and not too_early and (decision := decision_in(message.text)):
                yield decision

    def _parse(self, agent: Agent, line: str) -> GradedOrder:
        return parse_command(line, Run() if self.desk.is_damaged(agent) else self.desk.run_of(agent))

    async def _obey(self, agent: Agent, order: GradedOrder) -> tuple[str, Deliver | None]:
        """Returns the answer for the user, and the message that sets an idle model going."""
        desk = self.desk
        if agent.is_child:
            raise Refusal(_("A subagent has no graded run. Use the session that started it."))
        discarding = order.verb == "off" and desk.is_damaged(agent)
        before = Run(stage="brainstorm") if discarding else desk.run_of(agent)
        if order.verb == "status":
            return self._status(agent, before), None
        run = decide(before, order, self.now())
        title = subject_of(before, order).title if order.verb in ("reopen", "pass", "fail") else ""
        answer = _acknowledge(order, run, title)
        desk.record(agent, answer)
        if order.verb in ("start", "replace"):
            await desk.begin(agent, run)
            return str(answer), Deliver(order.text, from_user=True)
        if order.verb == "off":
            desk.note(await desk.begin(agent, run), "owed", STOPPED)
            return str(answer), None
        await desk.save(agent, run)
        if order.verb == "mode" or (order.verb == "pass" and (not run.current or run.current.title != title)):
            return str(answer), None
        desk.set_nudges(agent, 0)
        return str(answer), Deliver(self.guides(agent).say(f"wake-{order.verb}", title=quoted(title)))

    def _status(self, agent: Agent, run: Run) -> str:
        opened = self.desk.get(agent.id)
        if opened is None or run.stage == "off":
            return _("Stage off, mode {mode}. /graded TASK starts a run.", mode=run.mode)
        lines = [
            _(
                "Stage {stage}, mode {mode}, {done} of {total} items done. Locked: {locks}.",
                stage=run.stage,
                mode=run.mode,
                done=run.items_done,
                total=len(run.items),
                locks=", ".join(run.locks) or _("nothing"),
            )
        ]
        if need := need_of(run, self.desk.settings(agent), opened.stalled):
            lines.append(_("Note: {need}.", need=need))
        if run.stage == "review":
            lines += [_("Check: {command}", command=command) for command in run.commands]
        return "\n".join(lines)


def _acknowledge(order: GradedOrder, run: Run, title: str) -> Phrase:
    started = phrase("Graded run started: {task}", task=one_line(order.text, ECHO))
    return {
        "start": started,
        "replace": started,
        "off": phrase("Graded run ended; its plan is archived."),
        "approve": phrase("Plan approved."),
        "reject": phrase("Plan sent back; it needs your approval again."),
        "mode": phrase("Graded mode: {mode}.", mode=run.mode),
        "reopen": phrase("Reopened {title}.", title=title),
        "pass": phrase("You passed {title}.", title=title),
        "fail": phrase("You rejected {title}.", title=title),
    }[order.verb]
