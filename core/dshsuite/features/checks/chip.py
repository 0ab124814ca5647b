"""The check's part of the chip in DSH's web UI: its result, and the user's decision on its flags."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.chip import ChipButton, ChipLine, ChipPart, ChipParts, Tone
from dshsuite.contracts.declarations import on
from dshsuite.features.checks.open_checks import CheckHandlers
from dshsuite.features.checks.summary import summary_lines
from dshsuite.i18n import _

OUTPUT_LINES = 10
_LINE_TONES: dict[str, Tone] = {"flag": "warning", "removed": "error", "added": "success"}


class CheckChip(CheckHandlers):
    @on(ChipParts)
    async def describe(self, agent: Agent, _question: ChipParts) -> tuple[ChipPart, ...]:
        opened = self.checks.of(agent)
        record, status = opened.record, opened.record.status
        if status is None:
            return ()
        states: dict[str | None, tuple[str, Tone | None]] = {
            "passed": (_("check passed"), "success"),
            "flagged": (_("check flagged"), "warning"),
            "failed": (_("check failed"), "error"),
            "blocked": (_("blocked"), "error"),
            "running": (_("check running"), None),
            None: (_("not checked yet"), None),
        }
        label, tone = states.get(status.phase) or states[status.outcome]
        lines = tuple(
            ChipLine(line.text, _LINE_TONES.get(line.kind)) for line in summary_lines(record, OUTPUT_LINES)
        )
        decisions = (
            ChipButton(_("Accept"), "/check accept"),
            ChipButton(_("Reject"), "/check reject", asks=_("What should change?")),
        )
        buttons = decisions if status.outcome == "flagged" and not opened.is_working else ()
        return (ChipPart(name="check", label=label, tone=tone, lines=lines, buttons=buttons),)
