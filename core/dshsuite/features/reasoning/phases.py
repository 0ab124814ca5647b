"""The phased preset: which tools each phase opens, and what moves a session on."""

from msgspec import Struct
from msgspec.structs import replace

from dshsuite.features.reasoning.personas import SHELLS
from dshsuite.i18n import Phrase, phrase

PHASE_NAMES = ("understand", "plan", "develop", "verify")
NOT_BEGUN, UNDERSTAND, PLAN, DEVELOP, VERIFY = range(-1, len(PHASE_NAMES))

_TOOLS_BY_PHASE = {
    UNDERSTAND: (
        *("read", "glob", "grep", "web_search", "ask_user_question"),
        *("create_goal", "get_goal", "update_goal"),
        *("engram_recall", "engram_verify", "engram_respond"),
    ),
    PLAN: ("todo_write", "exit_plan_mode", "engram_search", "engram_open"),
    # A command that outlasts its time becomes a job, so the job tools come with the shell.
    DEVELOP: (
        *("write", "edit", "str_replace_editor", *SHELLS, "job_output", "job_list", "job_kill"),
        *("engram_store", "engram_link"),
    ),
}
_PHASE_BY_TOOL = {tool: phase for phase, tools in _TOOLS_BY_PHASE.items() for tool in tools} | {
    "run_code": NOT_BEGUN
}

PHASE_AFTER_TOOL = {"ask_user_question": PLAN, "todo_write": DEVELOP, "exit_plan_mode": DEVELOP}
"""The phase that a successful call of each tool leads to."""


class PhaseProgress(Struct, frozen=True):
    phase: int = NOT_BEGUN
    reached: int = NOT_BEGUN
    """The furthest phase so far. Its tools stay listed after a reset, to keep the cached prefix."""
    announced: int = NOT_BEGUN
    """The phase that the model was last told of."""
    cause: str = ""
    """What led to the current phase."""

    def moved(self, phase: int, cause: str) -> "PhaseProgress":
        return replace(self, phase=phase, reached=max(self.reached, phase), cause=cause)


def phase_of(tool: str) -> int:
    return _PHASE_BY_TOOL.get(tool, VERIFY)


def tools_until(phase: int) -> tuple[str, ...] | None:
    """Return the tools that are open in a phase, or None if all are."""
    return (
        None if phase == VERIFY else tuple(tool for tool, opens in _PHASE_BY_TOOL.items() if opens <= phase)
    )


def phase_label(phase: int) -> Phrase:
    names = (phrase("understand"), phrase("plan"), phrase("develop"), phrase("verify"))
    return phrase("not begun") if phase == NOT_BEGUN else names[phase]
