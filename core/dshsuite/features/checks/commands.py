"""`/check`: shows the session's check, runs it, and takes the user's decision on its flags."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import Deliver
from dshsuite.contracts.declarations import command
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.checks.examiner import CheckExaminer
from dshsuite.features.checks.open_checks import OpenCheck
from dshsuite.features.checks.record import CheckRecord
from dshsuite.features.checks.summary import summary_lines
from dshsuite.features.checks.texts import TEXTS
from dshsuite.i18n import _, phrase

HINT = "[run | accept | reject [WHY]]"


class CheckCommands(CheckExaminer):
    @command("check", "Show or run this session's check, or decide on its flags", HINT)
    async def obey(self, agent: Agent, text: str) -> str:
        agent = self.bus.agents.get(agent.root, agent)
        opened = self.checks.of(agent)
        match [word.lower() for word in text.split()]:
            case []:
                return "\n".join(line.text for line in summary_lines(opened.record))
            case ["run"]:
                return self._start_run(agent, opened)
            case ["accept"]:
                return await self._accept(agent, _flagged(opened))
            case ["reject", *_why]:
                return await self._reject(agent, _flagged(opened), text[len("reject") :].strip())
        raise UsageError(_("Usage: {usage}", usage=f"/check {HINT}"))

    def _start_run(self, agent: Agent, opened: OpenCheck) -> str:
        if opened.record.command is None:
            raise Refusal(_("No check is set. Set {key} first.", key="checks.command"))
        if opened.is_working:
            raise Refusal(_("The session is working. Its check runs when the model stops."))
        self.begin(agent, opened.record, "running")
        self.bus.spawn(self._run_alone(agent, opened))
        return _("The check is running.")

    async def _run_alone(self, agent: Agent, opened: OpenCheck) -> None:
        async with opened.lock:
            record = opened.record
            record.effort.blocked = None
            await self.run(agent, record)
            record.is_due = opened.is_in_turn
            await self.checks.settle(agent, record)

    async def _accept(self, agent: Agent, record: CheckRecord) -> str:
        record.decide("user", accepts=True)
        record.effort.blocked = record.effort.hindrance = None
        record.is_due = record.is_due and await self.has_new_work(agent, record)
        self.journal.record(agent.id, "check", phrase("you accepted the flags"))
        await self.checks.settle(agent, record)
        if record.is_due:
            return _("Accepted. Files have changed since, so the check has to run again.")
        return _("Accepted. The check counts as passed.")

    async def _reject(self, agent: Agent, record: CheckRecord, why: str) -> str:
        record.decide("user", accepts=False)
        record.activity, record.is_due = "mending", True
        self.journal.record(agent.id, "check", phrase("you rejected the flags"), "warning")
        await self.checks.settle(agent, record)
        # The flagged lines are left out: the model wrote them, and they would pass for the user's words.
        text = TEXTS.fill("user-rejects", why=why, flags="\n".join(f"- {flag}" for flag in record.flags))
        await self.host.call(Deliver(text, from_user=True), agent)
        return _("Rejected. The work goes back to the model.")


def _flagged(opened: OpenCheck) -> CheckRecord:
    if not opened.record.flags:
        raise Refusal(_("Nothing is flagged in this session."))
    if opened.is_working:
        raise Refusal(_("The session is working. Decide when it has stopped."))
    return opened.record
