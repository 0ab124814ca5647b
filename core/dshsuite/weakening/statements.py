"""Groups tokens into statements, so that layout, quotes and comments make no difference."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from dshsuite.weakening.patterns import has
from dshsuite.weakening.tokens import Token, tokens_of

CLOSERS = (")", "]", "}")
BEFORE_DATA = {"(", "[", "{", ",", "=", ":", ":=", "==", "return", "import", "const", "let"}
BEFORE_BLOCK = {")", "=>", "->", "|", "||"}
UNFINISHED = {"=", ":=", "==", "!=", "&&", "||", "+", ".", "=>"}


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

    def ancestors(self) -> "Iterator[Statement]":
        parent = self.parent
        while parent:
            yield parent
            parent = parent.parent

    def line(self, sign: str) -> tuple[str, str]:
        """Return its path, and its text as a line of a diff."""
        return self.path, f"{sign} {self.source}"


def values_in(tokens: list[Token]) -> set[str]:
    return {token.text for token in tokens if token.kind in ("string", "number")}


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
