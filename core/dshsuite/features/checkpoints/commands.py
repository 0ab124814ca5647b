"""`/changes` and `/restore`, and taking back work for other features."""

import asyncio
import shlex
from typing import NamedTuple

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import command, on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.files import TakeBack
from dshsuite.contracts.hooks import AgentStopped
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.checkpoints import wording
from dshsuite.features.checkpoints.plans import RestorePlan
from dshsuite.features.checkpoints.record import SessionRecord
from dshsuite.features.checkpoints.settings import CheckpointSettings
from dshsuite.i18n import _

SHOWN_LINES = 60
SHOWN_PATHS = 5


class RestoreChoice(NamedTuple):
    turn: int | None = None
    paths: tuple[str, ...] = ()
    is_undo: bool = False
    is_confirmed: bool = False


def parse_choice(text: str) -> RestoreChoice:
    """Read `[turn N] [PATH…] [undo] [yes]`. The words may also be spelt as the CLI's options."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""  # Windows paths hold backslashes.
    try:
        words = list(lexer)
    except ValueError:
        raise UsageError(_("A quote is not closed.")) from None
    choice = RestoreChoice()
    while words:
        word = words.pop(0)
        keyword, _equals, value = word.lower().removeprefix("--").partition("=")
        if keyword == "turn" or word.isdecimal():
            number = word if word.isdecimal() else value or (words.pop(0) if words else "")
            if not (number.isdecimal() and len(number) < 10 and int(number) > 0):
                raise UsageError(_("A turn is a number from 1."))
            choice = choice._replace(turn=int(number))
        elif keyword == "undo":
            choice = choice._replace(is_undo=True)
        elif keyword == "yes":
            choice = choice._replace(is_confirmed=True)
        else:
            choice = choice._replace(paths=(*choice.paths, word))
    return choice


class RestoreCommands(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._previewed: dict[str, RestorePlan] = {}

    @command("changes", "List the files that this session changed", "[turn N]")
    async def list_changes(self, agent: Agent, text: str) -> str:
        choice = parse_choice(text)
        if choice != RestoreChoice(choice.turn):
            raise UsageError(_("Usage: {usage}", usage="/changes [turn N]"))
        changes = await asyncio.to_thread((await self._record_of(agent)).changes)
        lines = [
            "  ".join(
                (wording.LETTERS[change.kind], wording.path_label(change), *wording.change_marks(change))
            )
            for change in changes.files(choice.turn)
        ]
        caveats = [str(caveat.text) for caveat in changes.caveats_on(choice.turn)]
        return "\n".join((*wording.shortened(lines or [_("No changes.")], SHOWN_LINES), *caveats))

    @command("restore", "Take back changes to files, after a preview", "[turn N] [PATH…] | undo | yes")
    async def restore(self, agent: Agent, text: str) -> str:
        choice, record = parse_choice(text), await self._record_of(agent)
        plan = self._previewed.pop(agent.root, None)
        if plan is None or choice != RestoreChoice(is_confirmed=True):
            plan = await asyncio.to_thread(
                record.plan_typed, choice.turn, choice.paths, is_undo=choice.is_undo
            )
            # A bare "yes" with no preview before it must not take back the whole session.
            if not (plan.is_needed and choice.is_confirmed) or choice == RestoreChoice(is_confirmed=True):
                return await self._preview(record, plan)
        return await self._carry_out(record, plan)

    @on(TakeBack)
    async def take_back(self, agent: Agent, ask: TakeBack) -> str:
        record = await self._record_of(agent)
        plan = await asyncio.to_thread(record.plan_periods, ask.periods)
        overtaken = [each.path for each in plan.possible if each.has_changed_since]
        if overtaken:
            paths = ", ".join(wording.shortened(overtaken, SHOWN_PATHS))
            raise Refusal(
                _("Nothing was taken back, as later changes to {paths} would be lost.", paths=paths)
            )
        if not plan.is_needed:
            raise Refusal(wording.nothing_to_restore(plan))
        left = [line for line, each in wording.plan_rows(plan) if each and each.obstacle]
        return "\n".join([await self._carry_out(record, plan), *wording.shortened(left, SHOWN_PATHS)])

    async def _carry_out(self, record: SessionRecord, plan: RestorePlan) -> str:
        outcome = await asyncio.to_thread(record.carry_out, plan)
        await self.services.db.commit(lambda: None)  # The next step must find the notice.
        lines = wording.shortened(wording.outcome_lines(outcome), SHOWN_LINES)
        return "\n".join(
            lines if plan.undoes else (*lines, _("To undo it: {command}", command="/restore undo"))
        )

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        self._previewed.pop(agent.id, None)

    async def _preview(self, record: SessionRecord, plan: RestorePlan) -> str:
        caveats = (await asyncio.to_thread(record.changes)).caveats_on(plan.turn)
        lines = wording.shortened(wording.plan_lines(plan), SHOWN_LINES) if plan.reversals else []
        lines += [str(caveat.text) for caveat in caveats]
        if not plan.is_needed:
            raise Refusal("\n".join((*lines, wording.nothing_to_restore(plan))))
        self._previewed[record.session] = plan
        return "\n".join(
            (*lines, _("Nothing has changed yet. To go ahead: {command}", command="/restore yes"))
        )

    async def _record_of(self, agent: Agent) -> SessionRecord:
        record = SessionRecord(self.services.home, self.services.db, agent.root, agent.project)
        await asyncio.to_thread(record.catch_up, self.settings(CheckpointSettings, agent).limits)
        return record
