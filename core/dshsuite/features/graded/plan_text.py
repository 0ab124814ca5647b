"""A plan as text for the model. It is for display, and is never parsed."""

from collections.abc import Iterator

from dshsuite.features.graded.run import Node, Run
from dshsuite.features.graded.texts import reply
from dshsuite.text import one_line

SHORT_CHARACTERS = 60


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
