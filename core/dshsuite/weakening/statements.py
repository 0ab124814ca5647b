"""Groups tokens into statements, so that layout, quotes and comments make no difference."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from dshsuite.weakening.patterns import PATTERNS, has
from dshsuite.weakening.tokens import Token, tokens_of

CLOSERS = (")", "]", "}")
BEFORE_DATA = {"(", "[", "{", ",", "=", ":", ":=", "==", "return", "import", "const", "let"}
BEFORE_BLOCK = {")", "=>", "->", "|", "||"}
UNFINISHED = {"=", ":=", "==", "!=", "&&", "||", "+", ".", "=>"}
CONSTANTS = {"true", "false", "True", "False"}

Place = tuple[str, str]
"""A path, and the name of a test in it."""


@dataclass(eq=False)
class Statement:
    path: str
    tokens: list[Token]
    indent: int
    source: str
    parent: "Statement | None" = None
    """The statement that opens its block."""
    children: "list[Statement]" = field(default_factory=list)
    test: str = ""
    """The name of the test that it belongs to."""
    is_test_code: bool = False

    @cached_property
    def key(self) -> tuple[str, ...]:
        return tuple(token.text for token in self.tokens)

    @cached_property
    def code(self) -> str:
        """The text that patterns are matched with: empty strings, and spaces only between words."""
        parts, was_word = [], False
        for token in self.tokens:
            is_word = token.kind != "sign"
            parts.append(" " * (is_word and was_word) + ('""' if token.kind == "string" else token.text))
            was_word = is_word
        return "".join(parts)

    @cached_property
    def words(self) -> set[str]:
        return {token.text for token in self.tokens if token.kind == "word"}

    @cached_property
    def values(self) -> set[str]:
        return values_in(self.tokens)

    @cached_property
    def calls(self) -> set[str]:
        pairs = zip(self.tokens, self.key[1:], strict=False)
        return {token.text for token, following in pairs if token.kind == "word" and following == "("}

    @cached_property
    def fields(self) -> set[str]:
        """The strings that are keys of a mapping."""
        texts = ("", *self.key, "")
        return {
            text
            for previous, text, following in zip(texts, texts[1:], texts[2:], strict=False)
            if text[0] == '"' and previous + following in ("[]", "{:", ",:")
        }

    @cached_property
    def defines(self) -> str | None:
        """The name of the function or class that it defines."""
        match = PATTERNS["definition"].search(self.code, 0, 500)
        return next(filter(None, match.groups())) if match else None

    @cached_property
    def target(self) -> str:
        """The variable that it assigns to, or calls a method of."""
        patterns = (PATTERNS["assignment"], PATTERNS["alteration"])
        return next((match["name"] for each in patterns if (match := each.match(self.code, 0, 500))), "")

    @property
    def place(self) -> Place:
        return self.path, self.test

    def inputs_to(self, functions: set[str]) -> set[str]:
        """Return the values that it passes to these functions. A constructor may hold what is expected."""
        if not self.path.endswith((".go", ".cs")):
            functions = {name for name in functions & self.calls if not name[0].isupper()}
        callees, inputs = list[str](), set()
        for previous, text in pairwise(("", *self.key)):
            if text == "(":
                callees.append(previous)
            elif text == ")":
                del callees[-1:]
            elif text in self.values and not functions.isdisjoint(callees):
                inputs.add(text)
        return inputs

    def ancestors(self) -> "Iterator[Statement]":
        parent = self.parent
        while parent:
            yield parent
            parent = parent.parent

    def line(self, sign: str) -> tuple[str, str]:
        """Return its path, and its text as a line of a diff."""
        return self.path, f"{sign} {self.source}"


def values_in(tokens: list[Token]) -> set[str]:
    return set(listed_values(tokens))


def listed_values(tokens: list[Token]) -> list[str]:
    """Return the strings and numbers, and each true or false that a field is given."""
    return [
        token.text
        for previous, token in zip([None, *tokens], tokens, strict=False)
        if token.kind in ("string", "number")
        or (token.text in CONSTANTS and previous and previous.text == ":")
    ]


def words_in(text: str) -> list[str]:
    return re.findall(r"-?\w+(?:\.\d+)?", text)


def statements_of(path: str, text: str) -> list[Statement]:
    """Return the statements in order. Blocks are known by their indentation."""
    statements: list[Statement] = []
    for tokens, indent in _Splitter(path, text).split():
        if all(token.kind == "sign" for token in tokens):
            continue
        parent = statements[-1] if statements else None
        if parent and parent.key == tuple(each.text for each in tokens) and has("assertion", parent.code):
            continue  # The same assertion twice demands no more than once.
        while parent and parent.indent >= indent:
            parent = parent.parent
        statements.append(Statement(path, tokens, indent, text[tokens[0].start : tokens[-1].end], parent))
        if parent:
            parent.children.append(statements[-1])
    return statements


class _Splitter:
    def __init__(self, path: str, text: str) -> None:
        self._tokens = [token for token in tokens_of(path, text) if token.kind != "comment"]
        self._has_blocks = not path.endswith((".py", ".pyi"))
        self._current: list[Token] = []
        self._brackets: list[bool] = []
        """For each open bracket, whether it opens a block of statements."""

    def split(self) -> Iterator[tuple[list[Token], int]]:
        """Yield the tokens and the indentation of each statement."""
        line_indent = depth = indent = 0
        for token, following in zip(self._tokens, [*self._tokens[1:], None], strict=False):
            if not self._current:
                indent = line_indent + depth
            if token.kind == "newline":
                line_indent, depth = following.start - token.end if following else 0, 0
                ends = self._ends_at_newline(following, line_indent)
            else:
                step = self._take(token)
                depth = max(0, depth + (step or 0))
                ends = step is not None
            if ends:
                yield self._current, indent
                self._current = []
        yield self._current, indent

    def _ends_at_newline(self, following: Token | None, its_indent: int) -> bool:
        if following is None or (following.kind == "word" and its_indent == 0):
            self._brackets.clear()  # A bracket in a regular expression must not swallow the file.
            return True
        is_unfinished = bool(self._current) and self._current[-1].text in UNFINISHED
        return not (self._is_in_brackets() or is_unfinished or following.text in (".", "&&", "||"))

    def _take(self, token: Token) -> int | None:
        """Add a token. If it ends the statement, return by how much it changes the depth of blocks."""
        text, current = token.text, self._current
        if text == ";" and not self._is_in_brackets() and not (current and current[0].text in ("if", "for")):
            return 0
        if text in ("(", "[", "{"):
            self._brackets.append(text == "{" and self._opens_block(token))
            if self._brackets[-1]:
                return 1
        elif text in CLOSERS:
            if self._brackets and self._brackets.pop():
                return -1
            if current and current[-1].text == ",":
                current.pop()
        current.append(token)
        return None

    def _opens_block(self, brace: Token) -> bool:
        if not (self._has_blocks and self._current):
            return self._has_blocks and not self._is_in_brackets()
        previous = self._current[-1]
        if previous.text in BEFORE_BLOCK:
            return True
        return not (previous.text in BEFORE_DATA or previous.end == brace.start or self._is_in_brackets())

    def _is_in_brackets(self) -> bool:
        return bool(self._brackets) and not self._brackets[-1]
