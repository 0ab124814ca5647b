"""The model's answer to a task or a message that the user types in the demo."""

from itertools import repeat, takewhile
from typing import Any

from dshsuite.demo.script import ModelRequest, Say, bash, blocks_of
from dshsuite.demo.stage import Stage

ANSWER = """\
I am the demo's **scripted** model, so I only added a line to `TODO.md`. The rest is real: DSH ran this \
turn, and dshsuite routed, priced and recorded it.

With your own key, run `dshsuite-tui` without `--demo`."""
NOTE = "echo '- The demo was here.' >> TODO.md"
"""A change to look at, take back or merge."""


def _improvise(request: ModelRequest) -> Say | None:
    if "glob" not in request.tools:
        return None
    has_written = any(block.get("type") == "tool_result" for block in _since_last_reply(request))
    return Say(ANSWER) if has_written else Say("Let me leave a note.") + bash(NOTE, "Leave a note")


def _since_last_reply(request: ModelRequest) -> list[dict[str, Any]]:
    newest = takewhile(lambda message: message["role"] != "assistant", reversed(request.messages))
    return [block for message in newest for block in blocks_of(message.get("content"))]


def play(stage: Stage) -> None:
    stage.model.follow(stage.paced(repeat(_improvise), pace=0.5), lambda _request: True)
