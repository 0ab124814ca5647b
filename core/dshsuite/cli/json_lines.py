"""The `--jsonl` mode of a command: one answer on stdout for each line of stdin."""

import json
import sys
from collections.abc import Callable, Mapping

from dshsuite.cli.common import warn

Answer = Mapping[str, object]


def answer_lines(answer_to: Callable[[int, str], Answer]) -> int:
    """Print the answer to each line that is not blank, and return the exit status.

    `answer_to` gets the line's number and text. An answer with an `error` makes the status 2.
    """
    status = 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        text = line.decode("utf-8-sig", "replace").strip()
        if text:
            answer = answer_to(number, text)
            if "error" in answer:
                warn(str(answer["error"]))
                status = 2
            print(json.dumps(answer), flush=True)
    return status
