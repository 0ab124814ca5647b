"""What the user can tell a run, and the one parser for it, whether typed as a command or as a message."""

import re
from typing import Literal, get_args

from dshsuite.contracts.messages import Request
from dshsuite.errors import UsageError
from dshsuite.features.graded.run import Level, Mode, Run
from dshsuite.i18n import _

Verb = Literal["start", "replace", "status", "off", "approve", "reject", "reopen", "pass", "fail", "mode"]


class GradedOrder(Request[str], frozen=True):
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
LONGEST_APPROVAL = 60


def parse_command(line: str, run: Run) -> GradedOrder:
    """What follows `/graded`. Where no run could take a verb with more words, those words are a task."""
    line = line.strip()
    if not line:
        raise UsageError(_("Give a task: /graded TASK. /graded status shows where a run stands."))
    words = _VERB.fullmatch(line)
    verb, rest = (_VERBS.get(words[1].lower()), words[2]) if words else (None, "")
    if verb == "mode" and (run.is_live or not rest or rest.lower() in get_args(Mode)):
        return GradedOrder(verb, rest.lower())
    if verb in ("reopen", "pass", "fail"):
        node, reason = _named_node(rest, run)
        if run.is_live or node or not rest:
            return GradedOrder(verb, reason, node)
    elif verb and (not rest or (verb == "reject" and run.is_live)):
        return GradedOrder(verb, rest)
    return GradedOrder("start", line)


def command_in(message: str) -> str | None:
    """What follows `/graded` in a message, for clients that have no commands."""
    found = _COMMAND.match(message)
    return found[1] if found else None


def mode_in(message: str) -> GradedOrder | None:
    tags = _MODE_TAG.findall(message)
    return GradedOrder("mode", tags[-1].lower()) if tags else None


def decision_in(message: str) -> GradedOrder | None:
    """A message decides a review only if it says nothing else. Any other leaves the plan waiting."""
    message = _MODE_TAG.sub("", message).strip()
    if rejection := _REJECTION.fullmatch(message):
        return GradedOrder("reject", rejection[1] or "")
    return (
        GradedOrder("approve") if len(message) <= LONGEST_APPROVAL and _APPROVAL.fullmatch(message) else None
    )


def _named_node(text: str, run: Run) -> tuple[tuple[Level, str] | None, str]:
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
