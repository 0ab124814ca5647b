"""Separates what a person wrote in a message from what they pasted, and finds words in it."""

import re
from collections.abc import Iterable

MAX_READ = 20_000
"""Of longer prose only the start and the end are read, because that is where people put the request."""
HAN = "\u3400-\u9fff"

_LETTER = rf"[^\W\u3040-\u30ff{HAN}]"
_FENCED = re.compile(r"(`{3,9}+|~{3,9}+).*?(?:\1|\Z)", re.DOTALL)
_PASTED = re.compile(
    r"""
      `[^`\n]+`
    | https?://[!-~]+
    | (?<=\n)(?:[ ]{4}|\t)(?![ \t]*+(?:[-*]|\d+\.)[ ]).*               # an indented line that is no list item
    | ^(?:diff[ ]-|@@[ ]|---[ ]\S|\+\+\+[ ]).*(?:\n(?:[-+ @\\].*|index[ ].*|(?=\n[-+ @])))*+   # a diff
    | (?<=\n)[-+](?:[ ]{2}|\S).*                                     # a line of a diff without its header
    | (?<=\n)[-+ ]*+(?:                                              # a line of code
          (?:def|class|function|const|let|var|fn|func)[ ]\w+[ ]?[(:=<{] | (?:from[ ][\w.]+[ ])?import[ ]
        | [\w.\[\]]+[ ]?=[ ] | (?=.*[{};][ \t]*$)(?=.*[(={}])
      ).*
    | ^[ \t]*+(?:
          \[?\d{4}[-/]\d\d[-/]\d\d[T ]\d | \[?\d\d:\d\d:\d\d          # a log's time
        | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED)(?:[\]:]|[ ]+[^A-Z\s])
        | npm[ ](?:ERR!|WARN) | Traceback[ ]\( | File[ ]" | at[ ][\w.$<>]+[ ]?\( | \$[ ]
      ).*
    """,
    re.MULTILINE | re.VERBOSE,
)


def prose_of(text: str) -> str:
    """Return the text in lower case, without code, diffs, addresses and lines of logs."""
    prose = _FENCED.sub("\n", text.replace("\r\n", "\n").lstrip("\ufeff")).strip()
    if len(prose) > MAX_READ:
        prose = f"{prose[: MAX_READ // 2]}\n{prose[-MAX_READ // 2 :]}"
    return _PASTED.sub(" ; ", prose).lower().replace("’", "'")


def word_pattern(words: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for the longest of `words`. It skips parts of words, paths, calls and options."""
    spaced: list[str] = []
    unspaced: list[str] = []
    for word in sorted(words, key=len, reverse=True):
        group = spaced if re.match(_LETTER, word) and re.match(_LETTER, word[-1]) else unspaced
        group.append(r"\s+".join(map(re.escape, word.split())))
    start = rf"(?<!{_LETTER})(?<![/\\])(?<!(?:{_LETTER}|-)-)(?<!{_LETTER}\.)"
    end = rf"(?!{_LETTER}|[/\\(]|[.-]{_LETTER})"
    return re.compile("|".join([rf"{start}(?:{'|'.join(spaced) or '(?!)'}){end}", *unspaced]))
