"""The orders that a user can give a run, and their parsers for commands and for plain messages."""

import re
from typing import Literal, get_args

from dshsuite.contracts.messages import Request
from dshsuite.errors import UsageError
from dshsuite.features.graded.run import Level, Mode, Run
from dshsuite.i18n import _

Verb = Literal[
    "start", "replace", "status", "off", "approve", "reject", "reopen", "revert", "pass", "fail", "mode"
]
NODE_VERBS: tuple[Verb, ...] = ("pass", "fail", "reopen", "revert")


class GradedOrder(Request[str], frozen=True):
    resumes = True
    waits = True
    verb: Verb
    text: str = ""
    """The task, the reason or the mode."""
    node: tuple[Level, str] | None = None
    """None for the current one."""
    seen: str | None = None
    """The digest of the plan that the user was looking at."""


_VERBS: dict[str, Verb] = {
    "status": "status",
    "off": "off",
    "approve": "approve",
    "reject": "reject",
    "amend": "reject",
    "reopen": "reopen",
    "revert": "revert",
    "pass": "pass",
    "fail": "fail",
    "mode": "mode",
}
_COMMAND = re.compile(r"\s*[/\\@]graded(?:\s*[:：]|\s|$|(?=[^\x00-\x7f]))(.*)", re.IGNORECASE | re.DOTALL)
_VERB = re.compile(r"([a-z]+)(?:\s*[:：]\s*|\s+|$)(.*)", re.IGNORECASE | re.DOTALL)
_MODE_TAG = re.compile(rf"\[(?:模式|mode)\s*[:：]\s*({'|'.join(get_args(Mode))})\s*\]", re.IGNORECASE)
_YES = "approved?|confirm(?:ed)?|okay|ok|lgtm|go ahead|looks good|确认|通过|同意|确定|批准|继续|开工|开始"
_COURTESY = r"yes|please|thanks|thank you|i|it|the plan|好的|好|可以|请|谢谢|我|计划|吧|[\s,.!，。！]"
_APPROVAL = re.compile(rf"(?:{_COURTESY})*(?:{_YES})(?:{_YES}|{_COURTESY})*", re.IGNORECASE)
_REJECTION = re.compile(
    r"(?:reject(?:ed)?|拒绝|不同意|修改)\s*(?:[:：,，.。!！]\s*(.*))?", re.IGNORECASE | re.DOTALL
)
MAX_APPROVAL_CHARACTERS = 60


def parse_command(line: str, run: Run) -> GradedOrder:
    """Parse the text after `/graded`. Without a run to apply it to, a verb with more words is a task."""
    line = line.strip()
    if not line:
        raise UsageError(_("Give a task: /graded TASK. /graded status shows where a run stands."))
    words = _VERB.fullmatch(line)
    verb, rest = (_VERBS.get(words[1].lower()), words[2]) if words else (None, "")
    if verb == "mode" and (run.is_live or not rest or rest.lower() in get_args(Mode)):
        return GradedOrder(verb, rest.lower())
    if verb in NODE_VERBS:
        node, reason = _split_title(rest, run)
        if run.is_live or node or not rest:
            return GradedOrder(verb, reason, node)
    elif verb and (not rest or (verb == "reject" and run.is_live)):
        return GradedOrder(verb, rest)
    return GradedOrder("start", line)


def command_in(message: str) -> str | None:
    """Return the text after `/graded` in a message. Some clients have no slash commands."""
    found = _COMMAND.match(message)
    return found[1] if found else None


def mode_in(message: str) -> GradedOrder | None:
    tags = _MODE_TAG.findall(message)
    return GradedOrder("mode", tags[-1].lower()) if tags else None


def decision_in(message: str) -> GradedOrder | None:
    """Return the approval or rejection that a message consists of, or None if it says anything else."""
    message = _MODE_TAG.sub("", message).strip()
    rejection = _REJECTION.fullmatch(message)
    if rejection:
        return GradedOrder("reject", rejection[1] or "")
    is_approval = len(message) <= MAX_APPROVAL_CHARACTERS and _APPROVAL.fullmatch(message)
    return GradedOrder("approve") if is_approval else None


def _split_title(text: str, run: Run) -> tuple[tuple[Level, str] | None, str]:
    """Split `TITLE: REASON`. A title may itself hold a colon, so the longest that fits wins."""
    fitting = [
        node
        for node in run.nodes()
        if text[: len(node.title)].lower() == node.title.lower()
        and text[len(node.title) :].lstrip()[:1] in ("", ":", "：")
    ]
    if not fitting:
        return None, text
    current = run.current
    node = max(fitting, key=lambda node: (len(node.title), text.startswith(node.title), node is current))
    return node.key, text[len(node.title) :].lstrip()[1:].strip()
