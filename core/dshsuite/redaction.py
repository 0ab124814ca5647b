"""Masks keys, tokens and passwords in text that is about to be stored."""

import re
import string
from collections.abc import Iterable
from functools import cache
from itertools import accumulate
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from dshsuite.i18n import Phrase

MASK = "[redacted]"

_NAME = (
    r"(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|private|secret) ?key|[_-]key|[_-]pass"
    r"|(?-i:\bKEY|\bPASS)(?==)|(?<=[?&])key|credentials?|密码|密碼|密钥|密鑰|口令|令牌)"
)
_NOT_A_LITERAL = r"""["']?[$`]|[\w.]+[(\[]|\[redacted\]|[=>]|(?:none|null|true|false|str|string)\b"""
_VALUE = rf"""(?!{_NOT_A_LITERAL})(?:"[^"]*"?|'[^']*'?|\S+)"""
_PREFIXES = (
    *("sk-", "sk_", "rk_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "npm_"),
    *("hf_", "pypi-", "AKIA", "ASIA", "AIza", "LTAI", "eyJ"),
)
_LONG_RUN = 24

_PRIVATE_KEY = r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\Z)"
# The first group of each is kept. A label that was cut in the middle of a secret ends in `…`.
_IN_A_LINE = (
    r"(://)(?:[^\s/]+(?=@)|[^\s/:]+:[^\s/]*…)",
    r"(?i)(\b(?:bearer|authorization: *basic) +)(?:[\w.~+/=-]{8,}|\S+…)",
    r"""(?i)(\bcookie: *)[\w.-]+=[^"']+""",
    rf"""(?i)({_NAME}(?:[_-]\w{{1,20}}|\d*)\\?["']?(?: *+[:=：是为] *+| +is:? +)){_VALUE}""",
    rf"(?i)(--[\w-]{{0,20}}{_NAME} +(?!-)|{_NAME} +(?=\S{{0,80}}[\d!@#%^&*])(?=\S{{6}})){_VALUE}",
    rf"((?:\s-u|--user) +(?=\S+:)|\bmysql\w* .{{0,80}}?(?<= )-p|\bsshpass -p *){_VALUE}",
    rf"(?a)()\b(?:{'|'.join(_PREFIXES)})(?=[\w.-]{{0,80}}[\dA-Z…])(?:[\w.-]{{12,}}|[\w.-]*…)",
    # Any other long run of letters and digits together.
    rf"(?a)()(?<![A-Za-z0-9+])(?=[A-Za-z0-9+]{{{_LONG_RUN}}})(?=[A-Za-z+]*+\d)(?=[\d+]*+[A-Za-z])[\w+=-]+",
)
_HINTS = (
    *("://", "bearer", "basic", "cookie", "pass", "pwd", "secret", "token", "key", "credential", "密", "令"),
    *("-u", "mysql", *(prefix.lower() for prefix in _PREFIXES)),
)
"""A line that `_IN_A_LINE` matches holds one of these, or a long run of letters and digits."""
_RUN_CHARACTERS = (string.ascii_lowercase + string.digits + "+").encode()
_AS_ZEROS = bytes.maketrans(_RUN_CHARACTERS, b"0" * len(_RUN_CHARACTERS))

_compiled = cache(re.compile)


def redacted(text: str) -> str:
    """Return `text` with whatever looks like a secret replaced by `MASK`."""
    text = _compiled(_PRIVATE_KEY).sub(MASK, text)
    lines = text.split("\n")
    for number in _suspect_lines(text):
        lines[number] = _redacted_line(lines[number])
    return "\n".join(lines)


def _suspect_lines(text: str) -> set[int]:
    """Return the numbers of the lines that may hold a secret, many times quicker than a pattern could."""
    lowered = text.encode(errors="replace").lower()
    numbers = set(_lines_holding(lowered.translate(_AS_ZEROS), b"0" * _LONG_RUN))
    for hint in _HINTS:
        numbers.update(_lines_holding(lowered, hint.encode()))
    return numbers


def _lines_holding(text: bytes, part: bytes) -> Iterable[int]:
    return accumulate(before.count(b"\n") for before in text.split(part)[:-1])


def _redacted_line(line: str) -> str:
    for pattern in _IN_A_LINE:
        line = _compiled(pattern).sub(rf"\g<1>{MASK}", line)
    return line


def without_secrets(value: Any) -> Any:
    """Return a copy of a phrase, struct or JSON value in which every text is redacted."""
    match value:
        case str():
            return redacted(value)
        case Phrase():
            return Phrase(value.template, without_secrets(value.values))
        case Struct():
            return replace(value, **without_secrets(asdict(value)))
        case dict():
            return {key: without_secrets(each) for key, each in value.items()}
        case list() | tuple():
            return tuple(map(without_secrets, value))
    return value
