"""Reads code that is handed to an interpreter, far enough to tell calls from strings and comments."""

import re
from collections.abc import Iterator
from functools import cached_property

from dshsuite.features.guard.syntax.shell import OUTPUT

_STRING = r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+\""""
_TRIPLE = r"""'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\""""
_BACKTICKS = r"`(?:\\.|[^`\\])*+`"
_TOKENS = {
    "python": rf"(?<!\\)({_TRIPLE}|{_STRING})|\#[^\n]*",
    "javascript": rf"(?<!\\)({_STRING}|{_BACKTICKS})|(?<![\\:])//[^\n]*|(?<!\\)/\*.*?(?:\*/|\Z)",
    "script": rf"(?<!\\)({_STRING}|{_BACKTICKS})|(?<!\S)\#[^\n]*",
    "sql": r"""('[^']*'|"[^"]*")|--[^\n]*|/\*.*?(?:\*/|\Z)""",
}
_BINDING = re.compile(
    r"(?<![\w.])(\w+) *(?:=(?![=>])| in | of )([^\n;]{1,280})|\bwith ([^\n;]{1,280}?) as (\w+)"
)
_LITERAL_OR_NAME = re.compile(r'"(\d+)"|([A-Za-z_]\w*)( *=)?|([-*%,\[{])')
_ROOTS = {
    **dict.fromkeys(("home", "homedir", "HOME"), "~"),
    "DSH_HOME": "$DSH_HOME",
    **dict.fromkeys(("gettempdir", "tmpdir"), "/tmp"),
    **dict.fromkeys(("mkdtemp", "mkdtempSync", "mkstemp", "mktmpdir", "TemporaryDirectory"), "/tmp/tmp.code"),
}
_PATH_WORDS = re.compile(
    r"os|path|join|Path|pathlib|str|r|glob|resolve|abspath|expanduser|process|env|environ|cwd|getcwd|tempfile|fs|Dir"
)
"""Names that only put a path together."""


class Code:
    def __init__(self, source: str, language: str) -> None:
        self._literals: list[str] = []
        self.skeleton = re.sub(_TOKENS[language], self._replace_literal, source, flags=re.DOTALL)
        """The source without comments, and with each string replaced by its number in double quotes."""

    def strings_of(self, call: re.Pattern[str]) -> Iterator[list[str]]:
        """For each match of `call` in the skeleton, the strings in its groups, also by way of a variable."""
        for expression in self._arguments_of(call):
            strings = [part for part in self._parts(expression) if part != OUTPUT]
            if strings:
                yield strings

    def paths_of(self, call: re.Pattern[str]) -> Iterator[str]:
        """For each match of `call`, the path in its groups. A marker stands for each computed part."""
        for expression in self._arguments_of(call):
            parts = self._parts(re.sub(r'require\("\d+"\)', "", expression))
            if "/tmp/tmp.code" in parts:  # Its arguments only name the new folder.
                parts = ["/tmp/tmp.code"]
            parts = [
                re.sub(r"\$?\{.*?\}|%s", OUTPUT, _ROOTS.get(part, part) if part.isupper() else part)
                for part in parts
            ]
            yield "/".join(parts) or OUTPUT

    def _arguments_of(self, call: re.Pattern[str]) -> Iterator[str]:
        return (" ".join(filter(None, found.groups())) for found in call.finditer(self.skeleton))

    @cached_property
    def _bindings(self) -> dict[str, str]:
        """The expression of each variable. One that is set in several ways is unknown."""
        bindings: dict[str, str] = {}
        for name, value, managed, alias in _BINDING.findall(self.skeleton):
            expression = (value or managed).partition(":")[0]
            is_first = bindings.setdefault(name or alias, expression) == expression
            bindings[name or alias] = expression if is_first else f"{expression} unknown"
        return bindings

    def _parts(self, expression: str, depth: int = 2) -> list[str]:
        parts = []
        for number, name, is_keyword, sign in _LITERAL_OR_NAME.findall(expression):
            if number:
                parts += self._literals[int(number) : int(number) + 1]
            elif name in self._bindings and depth and not (is_keyword or f".{name}" in expression):
                parts += self._parts(self._bindings[name], depth - 1)
            elif name in _ROOTS:
                parts.append(_ROOTS[name])
            elif name == "rglob":
                parts.append("**")
            elif sign != "," and not (is_keyword or _PATH_WORDS.fullmatch(name)):
                parts.append(OUTPUT)
        return parts

    def _replace_literal(self, token: re.Match[str]) -> str:
        literal = token[1]
        if not literal:
            return " "
        quotes = 3 if literal[:3] in ("'''", '"""') else 1
        self._literals.append(literal[quotes:-quotes].replace('\\"', '"').replace("\\'", "'"))
        return f'{"`" if literal[0] == "`" else ""}"{len(self._literals) - 1}"'
