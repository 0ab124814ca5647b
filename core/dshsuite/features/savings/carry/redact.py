"""Keeps secrets that a user pastes out of what is stored and handed on."""

import re
from functools import cache

from dshsuite.text import one_line

MASK = "[redacted]"

_NAME = (
    r"(?:pass(?:word|wd|phrase)|pwd|secret|token|api[ _-]?key|[_-]key|[_-]pass"
    r"|credentials?|密码|密碼|密钥|口令|令牌)"
)
_VALUE = r"""(?:"[^"]*"?|'[^']*'?|\S+)"""
_SECRETS = (
    r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\Z)",
    r"(://)[^\s/]+(?=@)",
    r"(?i)(\b(?:bearer|authorization: *basic) +)[\w.~+/=-]{8,}",
    rf"""(?i)({_NAME}\w{{0,20}}["']?(?: *[:=：是为] *| +is:? +)){_VALUE}""",
    rf"(?i)(--[\w-]{{0,20}}{_NAME} +|(?:\s-u|--user) +(?=\S+:)|\bmysql\w* .{{0,80}}? -p){_VALUE}",
    rf"(?i)({_NAME} +)(?=\S*[\d!@#$%^&*])\S{{6,}}",
    r"(?a)()\b(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|A[KS]IA|AIza|eyJ)[\w.-]{12,}",
    # Any other long run of letters and digits together.
    r"(?a)()(?<![A-Za-z0-9+])(?=[A-Za-z+]*\d)(?=[\d+]*[A-Za-z])[A-Za-z0-9+]{24,}[\w+/=-]*",
)


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in _SECRETS]


def redacted(text: str, limit: int) -> str:
    """The start of `text` as one line. Secrets go first, as a cut could leave part of one unrecognisable."""
    text = " ".join(text[: limit * 40].split())[: limit * 8]
    for pattern in _patterns():
        text = pattern.sub(rf"\g<1>{MASK}", text)
    return one_line(text, limit)
