"""Everything that the model reads of a graded run. The texts themselves are under `prompts/`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from dshsuite.datafiles import Texts
from dshsuite.errors import Refusal
from dshsuite.features.graded.run import FINAL_CRITERIA, Node, Run
from dshsuite.text import one_line

SHORT_CHARACTERS = 60
_FOLDER = Path(__file__).with_name("prompts")
GUIDES = {language: Texts(_FOLDER / f"{language}.yaml") for language in ("en", "zh")}
reply = Texts(_FOLDER / "replies.yaml").fill
"""Returns a tool result or a refusal's reason, with its fields filled in."""


def quoted(title: str) -> str:
    return json.dumps(title, ensure_ascii=False)


def numbered(entries: Iterable[str]) -> str:
    return "\n".join(f"{number}. {entry}" for number, entry in enumerate(entries, 1))


def lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def check_in_call(run: Run) -> str:
    """Return the exact call that completes the current item, group or final check."""
    node = run.current
    level, title, count = (*node.key, len(node.accept)) if node else ("final", "final", FINAL_CRITERIA)
    return reply("check-in-call", level=level, title=quoted(title), count=count)


def refusal(run: Run, key: str, /, **values: object) -> Refusal:
    """Return a refusal that gives the reason `key`, and then the step that the model should take next."""
    next_step = reply(f"next-{run.stage}", call=check_in_call(run))
    return Refusal(f"{reply(key, **values)}\n{next_step}")


def star_summary(run: Run) -> str:
    star = run.star
    counts = {name: len(getattr(star, name)) for name in ("requirements", "non_goals", "assumptions")}
    return reply("star", purpose=star.purpose, mode=run.mode, **counts)


def tree(run: Run, *, whole: bool) -> str:
    """Return one line for each node. Specs and criteria are shortened unless `whole`; checks never are."""
    nodes = (node for group in run.groups for node in (group, *group.items))
    counts = reply("counts", groups=len(run.groups), items=len(run.items))
    return "\n".join([counts, *(" | ".join(_fields(node, whole)) for node in nodes)])


def _fields(node: Node, whole: bool) -> Iterator[str]:
    accept = "; ".join(node.accept)
    yield f"#{node.level} [{node.status}] {node.title}"
    yield node.spec if whole else one_line(node.spec, SHORT_CHARACTERS)
    yield f"accept: {accept if whole else one_line(accept, SHORT_CHARACTERS)}"
    for name in ("do", "verify", "mode", "check"):
        value = getattr(node, name, "")
        if value:
            yield f"{name}: {value}"
