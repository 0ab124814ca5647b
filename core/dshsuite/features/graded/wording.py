"""Everything that the model reads is data, under `texts/`."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from dshsuite.errors import Refusal
from dshsuite.features.graded.run import FINAL_CRITERIA, Run


@cache
def _texts(name: str) -> dict[str, str]:
    book = Path(__file__).with_name("texts") / f"{name}.yaml"
    return msgspec.yaml.decode(book.read_bytes(), type=dict[str, str])


def text(book: str, key: str, /, **values: object) -> str:
    """A text from `texts/<book>.yaml`, with its `{name}` fields filled in."""
    return _texts(book)[key].strip().format(**values)


def reply(key: str, /, **values: object) -> str:
    return text("replies", key, **values)


def quoted(title: str) -> str:
    return json.dumps(title, ensure_ascii=False)


def numbered(entries: Iterable[str]) -> str:
    return "\n".join(f"{number}. {entry}" for number, entry in enumerate(entries, 1))


def check_in_call(run: Run) -> str:
    """The exact call that completes what is current."""
    node = run.current
    level, title, count = (*node.key, len(node.accept)) if node else ("final", "final", FINAL_CRITERIA)
    return reply("check-in-call", level=level, title=quoted(title), count=count)


def next_step(run: Run) -> str:
    return reply(f"next-{run.stage}", call=check_in_call(run))


def refusal(run: Run, key: str, /, **values: object) -> Refusal:
    """Why a call of the model is refused, and the step that it should take instead."""
    return Refusal(f"{reply(key, **values)}\n{next_step(run)}")
