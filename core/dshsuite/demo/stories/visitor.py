"""The model's answer to a task or a message that the user types in the demo."""

from itertools import repeat, takewhile
from typing import Any

from dshsuite.demo.script import ModelRequest, Say, blocks_of, call
from dshsuite.demo.stage import Stage

ANSWER = """\
I am the demo's **scripted** model, so I only looked at the folder. The rest is real: DSH ran this turn, \
and dshsuite routed and priced it.

With your own key, run `dshsuite-tui` without `--demo`."""


def _improvise(request: ModelRequest) -> Say | None:
    if "glob" not in request.tools:
        return None
    has_looked = any(block.get("type") == "tool_result" for block in _since_last_reply(request))
    return Say(ANSWER) if has_looked else Say("Let me look around first.") + call("glob", pattern="*")


def _since_last_reply(request: ModelRequest) -> list[dict[str, Any]]:
    newest = takewhile(lambda message: message["role"] != "assistant", reversed(request.messages))
    return [block for message in newest for block in blocks_of(message.get("content"))]


def play(stage: Stage) -> None:
    stage.model.follow(stage.paced(repeat(_improvise), pace=0.5), lambda _request: True)
