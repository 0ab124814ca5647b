"""The phased preset: which tools each phase opens, and what moves a session on."""

from msgspec import Struct
from msgspec.structs import replace

from dshsuite.features.reasoning.style import SHELLS
from dshsuite.i18n import Phrase, phrase

NAMES = ("understand", "plan", "develop", "verify")
NOT_BEGUN, UNDERSTAND, PLAN, DEVELOP, VERIFY = range(-1, len(NAMES))

_OPENS = {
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
_OPENED_IN = {tool: phase for phase, tools in _OPENS.items() for tool in tools} | {"run_code": NOT_BEGUN}

LEADS_TO = {"ask_user_question": PLAN, "todo_write": DEVELOP, "exit_plan_mode": DEVELOP}
"""The phase that a successful call of each tool leads to."""


class PhaseProgress(Struct, frozen=True):
    phase: int = NOT_BEGUN
    reached: int = NOT_BEGUN
    """The furthest phase so far. Its tools stay in view after a reset, which spares the cached prefix."""
    announced: int = NOT_BEGUN
    """The phase that the model was last told of."""
    cause: str = ""

    def moved(self, phase: int, cause: str) -> "PhaseProgress":
        return replace(self, phase=phase, reached=max(self.reached, phase), cause=cause)


def phase_of(tool: str) -> int:
    return _OPENED_IN.get(tool, VERIFY)


def tools_until(phase: int) -> tuple[str, ...] | None:
    """None once every tool is open."""
    return None if phase == VERIFY else tuple(tool for tool, opens in _OPENED_IN.items() if opens <= phase)


def phase_label(phase: int) -> Phrase:
    names = (phrase("understand"), phrase("plan"), phrase("develop"), phrase("verify"))
    return phrase("not begun") if phase == NOT_BEGUN else names[phase]
