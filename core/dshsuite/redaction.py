"""Masks keys, tokens and passwords in text that is about to be stored."""

import re
import string
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from dshsuite.i18n import Phrase

MASK = "[redacted]"

_NAME = (
    r"(?=[-_acekpst密秘口令])"  # How the names below start. Ruling out other places first is twice as quick.
    r"(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|private|secret) ?key|[_-]key|[_-]pass"
    r"|(?-i:\bKEY|\bPASS|\bAUTH)(?==)|(?-i:(?<=[a-z])Key|\bpass(?=[:=]))|(?<=[?&])(?:key|sig|signature)"
    r"|(?:store|key)pass|(?:\b|_)pw\b|[_-]auth\b|credentials?|密码|密碼|[密秘][钥鑰]|口令|令牌)"
)
_NOT_A_LITERAL = r""""?[$`]|[\w.]+[(\[]|\[redacted\]|[=>]|(?:none|null|true|false|str|string)\b"""
_VALUE = rf"""(?!{_NOT_A_LITERAL})(?:"[^"]*"?|'[^']*'?|\S+)"""
_NO_CHINESE_SENTENCE = r"(?!(?<=[a-z]) *[是为][^ -~]++(?!\S))"
_QUOTED = r"""(?:"[^"$\s]+"|'[^'\s]+')"""
_PREFIXES = (
    *("sk-", "sk_", "rk_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "npm_"),
    *("hf_", "gsk_", "xai-", "tvly-", "whsec_", "pypi-", "AKIA", "ASIA", "AIza", "LTAI", "eyJ"),
)
_LONG_RUN = 24
_PASSWORD_OPTIONS = {
    "-p": ("mysql", "mariadb", "mongo", "sshpass", "login", "7z", "rar"),
    "-P": ("sqlcmd", "zip", "unzip", "mosquitto", "ipmitool"),
    "-a": ("redis-cli",),
    "-w": ("ldap",),
    "-k": ("openssl",),
}
"""The programs that take a password after each short option."""
_PASSWORD_OPTION = "|".join(
    rf"\b(?:{'|'.join(programs)})\w* [^|;&]{{0,80}}?(?<= ){option} ?(?!-)"
    for option, programs in _PASSWORD_OPTIONS.items()
)

_PRIVATE_KEY = re.compile(r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\Z)")
_NAME_HINTS = ("pass", "pw", "secret", "token", "key", "?sig", "&sig", "auth", "credential", "密", "秘", "令")
_BY_HINTS = {
    ("://", "@tcp", "@unix"): (
        r"(://)(?:[^\s/]+(?=@)|[^\s/:]+:(?!\d+/)[^\s@]{1,80}(?=@)|[^\s/:]+:[^\s/]*…)",
        r"(\w:)[^\s:@]{1,80}(?=@(?:tcp|unix)\()",
        r"(hooks\.slack\.com/|/api/webhooks/|/bot/v2/hook/|api\.telegram\.org/bot)[\w/:-]+",
    ),
    ("bearer", "authorization", "cookie", "curl"): (
        r"(?i)(\bbearer +|\bauthorization: *(?:\w{3,7} +)?+)(?:[\w.~+/=-]{8,}|\S+…)",
        r"""(?i)((?:\bcookie: *|(?:--cookie|\bcurl .{0,80}?-b) +["']?))[\w.-]+=[^"']+""",
    ),
    ("identified by", "securestring"): (rf"(?i)(identified by +|securestring +){_QUOTED}",),
    _NAME_HINTS: (
        rf"""(?i)({_NAME}(?:["']\]? *=>?|(?-i:(?<=[A-Z]))["'],| *:=|: *\w+ *=| ) *){_QUOTED}""",
        rf"(?i)(<\w{{0,20}}{_NAME}>)[^<]+(?=</)",
        r"(?i)(密码|密碼|key *(?:[是为]|is) *)(?=\S{0,80}\d)[!-~]{6,}",
        rf"(?i)({_NAME}{_NO_CHINESE_SENTENCE}(?:[_-]\w{{1,20}}|\d*)"
        rf"""\\?["']?(?: *+[:=：是为] *+| +is:? +)){_VALUE}""",
        rf"(?i)(--[\w-]{{0,20}}{_NAME} +(?!-)|{_NAME} +(?=\S{{0,80}}[\d!@#%^&*])(?=\S{{6}})){_VALUE}",
    ),
    ("sudo -s", "-stdin"): (rf"(\becho +){_VALUE}(?= *\|.{{0,80}}?(?:sudo -S|--password-stdin))",),
    ("-u", *(f" {option.lower()}" for option in _PASSWORD_OPTIONS)): (
        rf"((?:\s-u *|--user[ =]+)(?=\S+:)|{_PASSWORD_OPTION}){_VALUE}",
    ),
    tuple(prefix.lower() for prefix in _PREFIXES): (
        rf"(?a)()\b(?:{'|'.join(_PREFIXES)})(?=[\w.-]{{0,80}}[\dA-Z…])(?:[\w.-]{{12,}}|[\w.-]*…)",
    ),
}
"""Patterns, under the lower-case hints of which a line must hold one to be searched.

The first group of each pattern is kept. A label that was cut in the middle of a secret ends in `…`.
"""
_CAMEL_CASE = r"[a-z]{0,15}+(?:[A-Z][a-z]++|\d{1,3}+(?!\d))++(?![\w+=-])"
_MIXED_RUN = (
    rf"(?a)()(?<![A-Za-z0-9+])(?=[A-Za-z0-9+]{{{_LONG_RUN}}})(?=[A-Za-z+]*+\d)(?=[\d+]*+[A-Za-z])"
    rf"(?!{_CAMEL_CASE})[\w+=-]+"
)
_ALL_BUT_CHINESE = re.compile("[^\u3001\u3002\u3400-\u9fff，：；！？（）]+")
_RUN_CHARACTERS = (string.ascii_lowercase + string.digits + "+").encode()
_AS_ZEROS = bytes.maketrans(_RUN_CHARACTERS, b"0" * len(_RUN_CHARACTERS))

_compiled = cache(re.compile)


def redacted(text: str, *, keeps_chinese: bool = False) -> str:
    """Return `text` with whatever looks like a secret replaced by `MASK`.

    Chinese has no spaces, so what follows a word such as 密码 is a whole sentence. A search must keep it.
    """
    mask = _mask_all_but_chinese if keeps_chinese else rf"\g<1>{MASK}"
    text = without_private_keys(text)
    lines = text.split("\n")
    for pattern, numbers in _suspect_lines(text):
        for number in numbers:
            lines[number] = _compiled(pattern).sub(mask, lines[number])
    return "\n".join(lines)


def _mask_all_but_chinese(found: re.Match[str]) -> str:
    return found[1] + _ALL_BUT_CHINESE.sub(MASK, found[0].removeprefix(found[1]))


def without_private_keys(text: str) -> str:
    """Mask the only secrets that span lines. What is left may be redacted one line at a time."""
    return _PRIVATE_KEY.sub(MASK, text) if "PRIVATE KEY" in text else text


def _suspect_lines(text: str) -> Iterator[tuple[str, set[int]]]:
    """Yield each pattern with the numbers of the lines that it may match, found by a quick search."""
    lowered = text.encode(errors="replace").lower()
    for hints, patterns in _BY_HINTS.items():
        present = filter(lowered.__contains__, _encoded(hints))
        numbers = {number for hint in present for number in _lines_holding(lowered, hint)}
        for pattern in patterns if numbers else ():
            yield pattern, numbers
    yield _MIXED_RUN, set(_lines_holding(lowered.translate(_AS_ZEROS), b"0" * _LONG_RUN))


@cache
def _encoded(hints: tuple[str, ...]) -> list[bytes]:
    return [hint.encode() for hint in hints]


def _lines_holding(text: bytes, part: bytes) -> Iterable[int]:
    return accumulate(before.count(b"\n") for before in text.split(part)[:-1])


_redacted_field = lru_cache(maxsize=256)(redacted)
"""Each step journals the same few names, and redacting them anew took a fifth of the engine's time."""


def without_secrets(value: Any) -> Any:
    """Return a copy of a phrase, struct or JSON value in which every text is redacted."""
    match value:
        case str():
            return _redacted_field(value)
        case Phrase():
            return Phrase(value.template, without_secrets(value.values))
        case Struct():
            return replace(value, **without_secrets(asdict(value)))
        case dict():
            return {key: without_secrets(each) for key, each in value.items()}
        case list() | tuple():
            return tuple(map(without_secrets, value))
    return value
