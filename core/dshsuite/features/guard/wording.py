"""What the guard says to models, and how it reads a review."""

import json
import re
from pathlib import Path

from dshsuite.datafiles import Texts
from dshsuite.features.guard.classify import GuardFinding
from dshsuite.features.guard.history import Ruling
from dshsuite.text import one_line

TEXTS = Texts(Path(__file__).with_name("texts.yaml"))
PROMPT_CHARACTERS = 1_500
NAMED_FILES = 5

_VERDICT = re.compile(r"^[\W_]*verdict[\W_]*(.*?)[\W_]*$", re.IGNORECASE | re.MULTILINE)


def denial(finding: GuardFinding, ruling: Ruling, *, is_child: bool) -> str:
    rule = finding.rule
    if ruling.judge == "rule":
        next_step = TEXTS["absolute" if rule.is_absolute else "repeat"]
    else:
        verdict = TEXTS.fill(f"by_{ruling.judge}", reason=ruling.reason).strip()
        next_step = TEXTS.fill("hand_back" if is_child else "refused", verdict=verdict)
    lost = TEXTS.fill("lost", files=some_of(finding.lost)) if finding.lost else ""
    return TEXTS.fill(
        "denial",
        lost=lost,
        command=finding.command,
        does=rule.does,
        rule=rule.id,
        instead=rule.instead,
        next_step=next_step,
    )


def some_of(paths: tuple[str, ...]) -> str:
    """The first few paths on one line, with the number of the others."""
    others = len(paths) - NAMED_FILES
    return ", ".join(map(one_line, paths[:NAMED_FILES])) + (f" (+{others})" if others > 0 else "")


def review_prompt(finding: GuardFinding, tool: str, prompts: list[str]) -> str:
    evidence = {
        "user_messages": [one_line(prompt, PROMPT_CHARACTERS) for prompt in prompts],
        "folder": finding.cwd,
        "tool": tool,
        "call": finding.text,
        "flagged": f"{finding.command}: {finding.rule.does}",
        **({"users_uncommitted_files_lost": some_of(finding.lost)} if finding.lost else {}),
    }
    return json.dumps(evidence, ensure_ascii=False, indent=1)


def read_review(reply: str) -> Ruling:
    """The ruling in a reply. It approves only if every labelled verdict is exactly ALLOW."""
    verdicts = {verdict.lower() for verdict in _VERDICT.findall(reply)}
    return Ruling(verdicts == {"allow"}, "review", one_line(_VERDICT.sub("", reply).strip() or reply, 300))
