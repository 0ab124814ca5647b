"""Reads code that is handed to an interpreter, far enough to tell calls from strings and comments."""

import re
from collections.abc import Iterator

_STRING = r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+\""""
_TRIPLE = r"""'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\""""
_BACKTICKS = r"`(?:\\.|[^`\\])*+`"
_TOKENS = {
    "python": rf"(?<!\\)({_TRIPLE}|{_STRING})|\#[^\n]*",
    "javascript": rf"(?<!\\)({_STRING}|{_BACKTICKS})|(?<![\\:])//[^\n]*|(?<!\\)/\*.*?(?:\*/|\Z)",
    "script": rf"(?<!\\)({_STRING}|{_BACKTICKS})|(?<!\S)\#[^\n]*",
    "sql": r"""('[^']*'|"[^"]*")|--[^\n]*|/\*.*?(?:\*/|\Z)""",
}
_BINDING = re.compile(r'(?<![\w.])(\w+) *= *([^=\n;]{0,80}"\d+"[^\n;]{0,200})')
_LITERAL_OR_NAME = re.compile(r'"(\d+)"|\b(home(?:dir)?(?=\()|(?:DSH_)?HOME\b)|(?<![\w.])(\w+)\b(?! *[=(])')


class Code:
    def __init__(self, source: str, language: str) -> None:
        self._literals: list[str] = []
        self.skeleton = re.sub(_TOKENS[language], self._replace_literal, source, flags=re.DOTALL)
        """The source without comments, and with each string replaced by its number in double quotes."""

    def strings_of(self, call: re.Pattern[str]) -> Iterator[list[str]]:
        """For each match of `call` in the skeleton, the strings in its groups, also by way of a variable."""
        bindings: dict[str, str] | None = None
        for found in call.finditer(self.skeleton):
            if bindings is None:
                bindings = dict(_BINDING.findall(self.skeleton))
            strings = self._strings(" ".join(filter(None, found.groups())), bindings)
            if strings:
                yield strings

    def _strings(self, expression: str, bindings: dict[str, str]) -> list[str]:
        strings = []
        for number, root, name in _LITERAL_OR_NAME.findall(expression):
            if number:
                strings += self._literals[int(number) : int(number) + 1]
            elif name in bindings:
                strings += self._strings(bindings[name], {})
            elif root:
                strings.append(root if root == "DSH_HOME" else "HOME")
        return strings

    def _replace_literal(self, token: re.Match[str]) -> str:
        literal = token[1]
        if not literal:
            return " "
        quotes = 3 if literal[:3] in ("'''", '"""') else 1
        self._literals.append(literal[quotes:-quotes].replace('\\"', '"').replace("\\'", "'"))
        return f'{"`" if literal[0] == "`" else ""}"{len(self._literals) - 1}"'
