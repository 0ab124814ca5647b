"""Reads a bash script into simple commands."""

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from glob import has_magic
from typing import ClassVar

from tree_sitter import Node

from dshsuite.features.guard.syntax.heredocs import HERE_DOCUMENT, HERE_STRING, parse
from dshsuite.features.guard.syntax.parameters import expand_parameter
from dshsuite.features.guard.syntax.shell import OUTPUT, Command, Shell, bounded, cut, is_literal, markers_in

LOOP_ROUNDS, INNER_ROUNDS = 24, 4
"""A loop's body is read for this many of its values, and once for all the others."""

_ESCAPE = re.compile(r"\\\n|\\(.)")
_ESCAPE_IN_QUOTES = re.compile(r"""\\\n|\\([$`"\\])""")
_ARITHMETIC = re.compile(r"(?<!\$)\(\((.*?)\)\)|\blet (.*)")
_IN_DOCUMENT = re.compile(r"\\([$`\\])|`((?:\\.|[^`\\])*+)`|(\$\((?!\())|\$\w+|\$\{\w+\}", re.DOTALL)
_PARENTHESIS = re.compile(r"""'[^']*'|"[^"]*"|\\.|[()]""")
_BRACES = re.compile(r"(?<!\$)\{([^{}]*,[^{}]*)\}")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")


def read_bash(script: str, shell: Shell, stdin: str = "") -> str:
    """Report each command of `script` to `shell`, and return what the script would print."""
    return _BashReader(script, shell).read(stdin)


class _BashReader:
    def __init__(self, script: str, shell: Shell) -> None:
        self._source, self._root, self._documents = parse(script)
        self._shell = shell
        self._rounds = LOOP_ROUNDS
        self._round = 0
        """Counts the rounds of all loops, so that a counter's value differs between them."""
        if self._root.has_error:
            shell.unparsed(script)

    def read(self, stdin: str) -> str:
        return self._statement(self._root, stdin)

    def _statement(self, node: Node, stdin: str, redirects: Sequence[Node] = ()) -> str:
        """Read a statement. The redirects of a list or pipeline go to its last command."""
        match node.type:
            case "command":
                return self._command(node, stdin, redirects)
            case "redirected_statement" if body := node.child_by_field_name("body"):
                own = [child for child in node.named_children if child.type == "file_redirect"]
                return self._statement(body, stdin, [*own, *redirects])
            case "pipeline":
                *others, last = node.named_children
                for child in others:
                    stdin = stdin if child.type == "comment" else self._statement(child, stdin)
                return self._statement(last, stdin, redirects)
            case "list" | "negated_command":
                *others, last = node.named_children
                printed = "".join([self._statement(child, stdin) for child in others])
                return printed + self._statement(last, stdin, redirects)
        read = self._COMPOUNDS.get(node.type, _BashReader._children)
        if not redirects:
            return read(self, node, stdin)
        around = Command(stdin=stdin)
        for redirect in redirects:
            self._redirect(redirect, around)
        return self._shell.run(Command([], read(self, node, around.stdin), around.writes, around.appends))

    def _children(self, node: Node, stdin: str) -> str:
        return bounded("".join([self._statement(child, stdin) for child in node.named_children]))

    def _subshell(self, node: Node, stdin: str) -> str:
        with self._shell.subshell():
            return self._children(node, stdin)

    def _assignment(self, node: Node, _stdin: str) -> str:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name:
            self._shell.variables[self._text(name)] = self._word(value) if value else ""
        return ""

    def _loop(self, node: Node, stdin: str) -> str:
        name, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        if not (name and body):
            return self._children(node, stdin)
        values = self._loop_values(node)
        arithmetic = " ".join(map("".join, _ARITHMETIC.findall(self._text(body))))
        printed, rounds = "", self._rounds
        self._rounds = max(INNER_ROUNDS, rounds // len(values))
        for value in values:
            self._shell.variables[self._text(name)] = value
            self._round += 1
            self._shell.variables.update(dict.fromkeys(re.findall(r"[a-z]\w*", arithmetic), self._number()))
            printed += self._children(body, stdin)
        self._rounds = rounds
        return printed

    def _loop_values(self, node: Node) -> list[str]:
        words = [word for value in node.children_by_field_name("value") for word in self._fields(value)]
        if all(word.isdigit() for word in words):  # One round of a counter is like another.
            return [OUTPUT]
        if len(words) > self._rounds:
            words[self._rounds :] = [OUTPUT + markers_in("".join(words))]
        values, share = [], max(2, self._rounds // len(words))
        for word in words:
            matches = self._shell.expand(word) if has_magic(word) else [word]
            values += matches if len(matches) <= share else [*matches[:share], word]
        return values

    def _number(self) -> str:
        return f"{OUTPUT}{self._round or ''}"

    def _function(self, node: Node, _stdin: str) -> str:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and body:
            redirects = node.children_by_field_name("redirect")
            self._shell.define(self._text(name), lambda stdin: self._statement(body, stdin, redirects))
        return ""

    def _case(self, node: Node, stdin: str) -> str:
        """Read the branches that may be taken. Scripts shift through `$1`, so it stands for any argument."""
        subject = node.child_by_field_name("value")
        values = [self._word(subject) if subject else OUTPUT]
        if subject and self._text(subject).strip('"') == "$1":
            values += self._shell.variables.get("@", "").split()
        printed = ""
        for item in (child for child in node.named_children if child.type == "case_item"):
            patterns = [self._word(pattern) for pattern in item.children_by_field_name("value")]
            is_known = is_literal("".join(values + patterns))
            matched = [value for value in values if any(fnmatchcase(value, each) for each in patterns)]
            if matched or not is_known:
                printed += self._children(item, stdin)
            if is_known and not item.child_by_field_name("fallthrough"):
                values = [value for value in values if value not in matched]
        return printed

    def _if(self, node: Node, stdin: str) -> str:
        """Skip the first branch if its condition compares two known words and is false."""
        test, *others = node.named_children
        comparison = test.named_children[0] if test.type == "test_command" and test.named_children else test
        operator = comparison.child_by_field_name("operator")
        if comparison.child_count == 3 and operator and operator.type in ("=", "==", "!="):
            left, right = self._word(comparison.children[0]), self._word(comparison.children[2]).strip("\"'")
            has_one_test = node.children[3].type == "then"
            if (
                has_one_test
                and is_literal(left + right)
                and fnmatchcase(left, right) == (operator.type == "!=")
            ):
                return "".join(
                    [self._statement(each, stdin) for each in others if each.type.endswith("_clause")]
                )
        return self._children(node, stdin)

    def _lone_redirect(self, node: Node, stdin: str) -> str:
        command = Command(stdin=stdin)
        self._redirect(node, command)
        return self._shell.run(command)

    def _unused_word(self, node: Node, _stdin: str) -> str:
        self._word(node)
        return ""

    _COMPOUNDS: ClassVar[dict[str, Callable[["_BashReader", Node, str], str]]] = {
        "subshell": _subshell,
        "variable_assignment": _assignment,
        "for_statement": _loop,
        "function_definition": _function,
        "case_statement": _case,
        "if_statement": _if,
        "file_redirect": _lone_redirect,
        **dict.fromkeys((*_SUBSTITUTIONS, "expansion"), _unused_word),
    }

    def _command(self, node: Node, stdin: str, redirects: Sequence[Node]) -> str:
        command, end = Command(stdin=stdin), -1
        for child in (*node.named_children, *redirects):
            if child.type == "file_redirect":
                self._redirect(child, command)
            elif child.type in ("variable_assignment", "subshell", "comment"):
                self._statement(child, stdin)
            elif self._source.startswith(b"\n", child.start_byte):
                # The grammar takes a line that starts with a backslash for more arguments.
                self._shell.run(command)
                command = Command([self._word(child).lstrip()], stdin)
            elif command.words and self._source[end : child.start_byte] == b"\\\n":
                command.words[-1] += self._word(child)
            else:
                command.words += self._fields(child)
            end = child.end_byte
        return self._shell.run(command)

    def _redirect(self, node: Node, command: Command) -> None:
        operator = next((child.type for child in node.children if not child.is_named), "")
        destinations = node.children_by_field_name("destination")
        if not destinations:
            return
        target = self._word(destinations[0])
        # The grammar files `b` in `echo a >f b` under the redirect.
        command.words += [field for extra in destinations[1:] for field in self._fields(extra)]
        if target.startswith(HERE_STRING):
            command.stdin = target[1:]
        elif target.startswith(HERE_DOCUMENT):
            text, expands = self._documents[int(target[1:])]
            command.stdin = "".join(self._expand_document(text)) if expands else text
        elif operator == "<":
            command.reads.append(target)
            command.stdin = self._shell.run(Command(reads=[target])) if "/dev/fd/" in target else ""
        elif operator.endswith(">>"):
            command.appends.append(target)
        elif not (operator.endswith("&") and target.isdigit()):
            command.writes.append(target)

    def _fields(self, node: Node) -> list[str]:
        """The arguments that one word of the script becomes."""
        if node.type == "command_name":
            node = node.children[0]
        word = self._word(node)
        if node.type in ("simple_expansion", "expansion", "command_substitution"):
            return word.split()
        if node.type == "string" and self._text(node).endswith(('@"', '@}"', '[@]}"')):
            return word.split()
        opens_braces = any(part.type == "word" and "{" in self._text(part) for part in node.children)
        return _expand_braces(word) if node.type == "concatenation" and opens_braces else [word]

    def _word(self, node: Node) -> str:
        text = self._text(node)
        match node.type:
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                return text[2:-1].encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
            case "string":
                return self._joined(node, _ESCAPE_IN_QUOTES, trim=1)
            case "arithmetic_expansion":
                self._children(node, "")
                return self._number()
            case "array":
                return " ".join([self._word(child) for child in node.named_children])
            case "simple_expansion" | "expansion":
                return self._parameter(text if node.named_child_count < 2 else self._joined(node, _ESCAPE))
            case "command_substitution" | "process_substitution":
                return self._substitution(node, text)
        if node.named_child_count:
            return self._joined(node, _ESCAPE)
        return _ESCAPE.sub(r"\1", text) if "\\" in text else text

    def _joined(self, node: Node, escape: re.Pattern[str], trim: int = 0) -> str:
        """The node's text, with each part in it replaced by its value."""
        parts, position = [], node.start_byte + trim
        for child in node.named_children:
            if child.type != "string_content":
                parts += [self._between(position, child.start_byte, escape), self._word(child)]
                position = child.end_byte
        return bounded("".join([*parts, self._between(position, node.end_byte - trim, escape)]))

    def _between(self, start: int, end: int, escape: re.Pattern[str]) -> str:
        text = self._source[start:end].decode(errors="replace")
        return escape.sub(r"\1", text) if "\\" in text else text

    def _parameter(self, text: str) -> str:
        """The value of an expansion. Inside quotes `text` includes the blanks before it."""
        expansion = text.lstrip()
        return text.removesuffix(expansion) + expand_parameter(expansion, self._shell.variables)

    def _substitution(self, node: Node, text: str) -> str:
        code = text.lstrip()
        with self._shell.subshell():
            if code.startswith("`") and "\\`" in code:
                printed = read_bash(code[1:-1].replace("\\`", "`"), self._shell)
            else:
                printed = self._children(node, "")
        if node.type == "process_substitution":
            return self._shell.stash(printed)
        return text.removesuffix(code) + printed.rstrip("\n")

    def _expand_document(self, text: str) -> Iterator[str]:
        position = 0
        while found := _IN_DOCUMENT.search(text, position):
            yield text[position : found.start()]
            escaped, script, opening = found.groups()
            position = found.end()
            if opening:
                end = _closing_parenthesis(text, position)
                script, position = text[position:end], end + 1
            if script is None:
                yield escaped or self._parameter(found[0])
            else:
                yield read_bash(script, self._shell).rstrip("\n")
        yield text[position:]

    def _text(self, node: Node) -> str:
        return cut(self._source, node)


def _expand_braces(word: str) -> list[str]:
    braces = _BRACES.search(word)
    if braces is None:
        return [word]
    before, endings = word[: braces.start()], _expand_braces(word[braces.end() :])
    bounded(len(endings) * word)
    return [before + choice + ending for choice in braces[1].split(",") for ending in endings]


def _closing_parenthesis(text: str, start: int) -> int:
    depth = 1
    for found in _PARENTHESIS.finditer(text, start):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if not depth:
            return found.start()
    return len(text)
