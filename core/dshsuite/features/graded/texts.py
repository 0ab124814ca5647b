"""Everything that the model reads of a graded run. The texts themselves are under `prompts/`."""

import json
from collections.abc import Iterable
from pathlib import Path

from dshsuite.datafiles import Texts
from dshsuite.errors import Refusal
from dshsuite.features.graded.run import FINAL_CRITERIA, Run

_FOLDER = Path(__file__).with_name("prompts")
GUIDES = {language: Texts(_FOLDER / f"{language}.yaml") for language in ("en", "zh")}
reply = Texts(_FOLDER / "replies.yaml").fill
"""Returns a tool result or a refusal's reason, with its fields filled in."""


def quoted(title: str) -> str:
    return json.dumps(title, ensure_ascii=False)


def numbered(entries: Iterable[str]) -> str:
    return "\n".join(f"{number}. {entry}" for number, entry in enumerate(entries, 1))


def check_in_call(run: Run) -> str:
    """Return the exact call that completes the current item, group or final check."""
    node = run.current
    level, title, count = (*node.key, len(node.accept)) if node else ("final", "final", FINAL_CRITERIA)
    return reply("check-in-call", level=level, title=quoted(title), count=count)


def refusal(run: Run, key: str, /, **values: object) -> Refusal:
    """Return a refusal that gives the reason `key`, and then the step that the model should take next."""
    next_step = reply(f"next-{run.stage}", call=check_in_call(run))
    return Refusal(f"{reply(key, **values)}\n{next_step}")
