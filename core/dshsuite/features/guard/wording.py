"""What the guard says to models, and how it reads a review."""

import json
import re
from functools import cache

from dshsuite.features.guard.classify import GuardFinding
from dshsuite.features.guard.history import Ruling
from dshsuite.features.guard.programs import load
from dshsuite.text import one_line

PROMPT_CHARACTERS = 1_500

_VERDICT = re.compile(r"^[\W_]*verdict[\W_]*(.*?)[\W_]*$", re.IGNORECASE | re.MULTILINE)


@cache
def texts() -> dict[str, str]:
    return load("texts.yaml", dict[str, str])


def denial(finding: GuardFinding, ruling: Ruling, *, is_child: bool) -> str:
    rule = finding.rule
    if ruling.judge == "rule":
        next_step = texts()["absolute" if rule.is_absolute else "move_to_strong"]
    else:
        verdict = texts()[f"by_{ruling.judge}"].format(reason=ruling.reason).strip()
        next_step = texts()["hand_back" if is_child else "refused"].format(verdict=verdict)
    return texts()["denial"].format(
        command=finding.command, does=rule.does, rule=rule.id, instead=rule.instead, next_step=next_step
    )


def review_prompt(finding: GuardFinding, tool: str, prompts: list[str]) -> str:
    evidence = {
        "user_messages": [one_line(prompt, PROMPT_CHARACTERS) for prompt in prompts],
        "folder": finding.cwd,
        "tool": tool,
        "call": finding.text,
        "flagged": f"{finding.command}: {finding.rule.does}",
    }
    return json.dumps(evidence, ensure_ascii=False, indent=1)


def read_review(reply: str) -> Ruling:
    """The ruling in a reply. It approves only if every labelled verdict is exactly ALLOW."""
    verdicts = {verdict.lower() for verdict in _VERDICT.findall(reply)}
    return Ruling(verdicts == {"allow"}, "review", one_line(_VERDICT.sub("", reply).strip() or reply, 300))
