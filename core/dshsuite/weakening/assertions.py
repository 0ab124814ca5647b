"""What an assertion demands, whatever its language and library."""

import re
from enum import IntEnum
from typing import NamedTuple

from dshsuite.weakening.patterns import PATTERNS, has
from dshsuite.weakening.statements import CLOSERS, Statement, values_in
from dshsuite.weakening.tokens import Token

BOUNDS = {"<", ">", "<=", ">="}
ARITHMETIC = {"+", "-", "*", "/", "%"}
OPPOSITES = {
    "==": "!=",
    "!=": "==",
    "===": "!==",
    "!==": "===",
    "&&": "||",
    "||": "&&",
    "and": "or",
    "or": "and",
}


class Strength(IntEnum):
    NONE = 0
    """It cannot fail, or has a way out."""
    TRUTH = 1
    PARTIAL = 2
    """A bound, a part, a length or a tolerance."""
    EXACT = 3


class Assertion(NamedTuple):
    statement: Statement
    tokens: list[Token]
    """Without its message."""
    strength: Strength
    is_negated: bool
    values: set[str]
    names: set[str]
    """The functions, fields, types and constants that it names."""
    signs: set[str]
    """Its bounds and its arithmetic."""

    @property
    def indexes(self) -> set[str]:
        return set(re.findall(r"[\w)\]](?:\[|\.get\()(-?\d+)[\])]", self.statement.code))


def is_assertion(statement: Statement) -> bool:
    if has("import", statement.code) or has("definition", statement.code):
        return False
    return is_guard(statement) or has("assertion", statement.code)


def read_assertion(statement: Statement) -> Assertion:
    is_whole_test = has("title", statement.code) and "=>" in statement.key
    tokens = statement.tokens[statement.key.index("=>") + 1 : -1] if is_whole_test else statement.tokens
    tokens = _without_message(tokens or statement.tokens, statement.path.endswith((".java", ".kt")))
    if is_guard(statement) and statement.key[0] != "unless":
        tokens = _inverted(tokens)
    code = Statement(statement.path, tokens, 0, "").code
    texts = [token.text for token in tokens]
    names = {
        token.text
        for previous, token, following in zip(["", *texts], tokens, [*texts[1:], ""], strict=False)
        if token.kind == "word" and (following == "(" or previous == "." or token.text[0].isupper())
    }
    return Assertion(
        statement,
        tokens,
        Strength.NONE if _cannot_fail(statement) else _strength(code, tokens),
        has("negation", code),
        values_in(tokens),
        {name for name in names if not has("assertion_word", name)},
        set(texts) & (BOUNDS | ARITHMETIC),
    )


def is_guard(statement: Statement) -> bool:
    """Return whether it is an `if` that fails the test, which is how Go and C assert."""
    return statement.key[0] in ("if", "unless") and any(
        has("failure", each.code) for each in (statement, *statement.children)
    )


def _inverted(tokens: list[Token]) -> list[Token]:
    """Turn the condition on which a test fails into the one on which it passes."""
    if any(token.text in ("!", "not") for token in tokens):
        return [token for token in tokens if token.text not in ("!", "not")]
    if any(token.text in OPPOSITES or token.text in BOUNDS for token in tokens):
        return [token._replace(text=OPPOSITES.get(token.text, token.text)) for token in tokens]
    return [Token("word", "not", 0, 0), *tokens]


def _cannot_fail(statement: Statement) -> bool:
    """Return whether it lacks its matcher, or asserts a Python tuple."""
    count = len(_arguments(statement.tokens))
    if statement.path.endswith(".py"):
        return statement.key[:2] == ("assert", "(") and count > 1
    return statement.key[0] in ("expect", "assertThat") and count == 1 and not statement.path.endswith(".c")


def _strength(code: str, tokens: list[Token]) -> Strength:
    operands = [[token.text for token in part] for part in _arguments(tokens)]
    if has("way_out", code) or (len(operands) == 2 and operands[0] == operands[1]):
        return Strength.NONE
    if has("presence", code):
        return Strength.TRUTH
    if has("partial", PATTERNS["variable"].sub("_", code)):
        return Strength.PARTIAL
    return Strength.EXACT if has("equality", code) or not has("truth", code) else Strength.TRUTH


def _arguments(tokens: list[Token]) -> list[list[Token]]:
    """Return the arguments of a statement that is one call, or the parts of a bare `assert`."""
    texts = [token.text for token in tokens]
    if texts[0] == "assert" and texts[1:2] not in (["."], ["("]):
        inside = tokens[1:]
    elif "(" in texts and texts[-1] == ")":
        inside = tokens[texts.index("(") + 1 : -1]
    else:
        return []
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in inside:
        depth += (token.text in ("(", "[", "{")) - (token.text in CLOSERS)
        if depth < 0:
            return []
        if depth == 0 and token.text == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part and [token.text for token in part] != ["t"]]


def _without_message(tokens: list[Token], may_be_junit: bool) -> list[Token]:
    """Leave out the text that explains a failure: the last arguments, or in JUnit 4 the first."""
    arguments = _arguments(tokens)
    if len(arguments) < 2:
        return tokens
    head = "".join(token.text for token in tokens[: tokens.index(arguments[0][0])])
    needed = 1 if has("truth", head) or has("presence", head) else 2
    if len(arguments) <= needed:
        return tokens
    if arguments[needed][0].kind == "string" or arguments[needed][0].text in ("msg", "message"):
        message = range(arguments[needed][0].start, arguments[-1][-1].end)
        is_java_order = may_be_junit and arguments[0][0].kind == "string" and " " in arguments[0][0].text
        if not is_java_order or " " in arguments[needed][-1].text:
            return [token for token in tokens if token.start not in message]
    if len(arguments[0]) == 1 and arguments[0][0].kind == "string":
        return [token for token in tokens if token is not arguments[0][0]]
    return tokens
