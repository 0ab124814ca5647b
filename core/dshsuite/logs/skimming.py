"""Takes the short way through steps that are over, which saves a third of the work of folding a log."""

import re
from collections.abc import Iterator
from itertools import compress

from dshsuite.logs.summary import Summary

_PREFIX = 20
_LETTERS = {
    f'{{"type":"{start}'.encode()[:_PREFIX]: ord(letter)
    for start, letter in {
        'step/start"': "s",
        "assistant/message": "m",
        'turn/end","': "e",
        'tool/call",': "x",
        "tool/result": "x",
        "tool/ptc-dispatch": "x",
        "tool/code-dispatch": "x",
        'step/end","': "x",
        "session-log-deepseek/": "x",
    }.items()
}
"""A letter for each type of line. `x` marks most of a log, which tells only what a session waits for."""
_OTHER = ord(".")
_PLAIN_STEPS = re.compile(rb"(?:sx*mx*)+(?=[se])")
_IS_REPLY = bytes(letter == ord("m") for letter in range(256))
_IS_WANTED = bytes(letter != ord("x") for letter in range(256))


def skim(summary: Summary, lines: list[bytes]) -> Iterator[bytes]:
    """Yield the lines that `summary` must fold one by one. Runs of plain steps are added to it meanwhile."""
    letters = bytes([_LETTERS.get(line[:_PREFIX], _OTHER) for line in lines])
    # Once another step has begun, the questions of those before it have been answered.
    over = max(0, letters.rfind(b"e"), 0 if summary.awaiting else letters.rfind(b"s"))
    is_reply, is_wanted, done = letters.translate(_IS_REPLY), letters.translate(_IS_WANTED), 0
    for run in _PLAIN_STEPS.finditer(letters, 0, over + 1):
        start, end = run.span()
        yield from compress(lines[done:start], is_wanted[done:start])
        done = end if summary.fold_steps(list(compress(lines[start:end], is_reply[start:end]))) else start
    yield from compress(lines[done:over], is_wanted[done:over])
    yield from lines[over:]
