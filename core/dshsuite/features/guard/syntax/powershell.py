"""Reads a PowerShell script into simple commands. A method call is the command `.Name`."""

import re
from functools import cache

import tree_sitter_powershell
from tree_sitter import Language, Node, Parser

from dshsuite.features.guard.syntax.brackets import Unbalanced, groups_in, split_outside
from dshsuite.features.guard.syntax.shell import (
    LISTING,
    OUTPUT,
    Command,
    Shell,
    bounded,
    cut,
    is_literal,
    items_in,
    markers_in,
)

# The grammar rejects much that is valid, so it gets a copy of the same length with simpler words.
# No quote, bracket or separator is replaced, and values are cut from the original, so nothing is hidden.
# It also gets all in lower case, which is the only one in which it knows `1MB`.
_UNPARSABLE_WORD = re.compile(
    rb"""(?<![^\s;|({])(?:
        --(?![$\s]*\$) | -\w[\w.-]*[=.] | \$[\w:]+[\\/](?![\d$( ]) | \.{1,2}[\\/] | [\w./:-]+@ | @\w+/
        | \*(?=[.\w]) | [a-z.][\w:./\\*-]*+, | (?<=\w\ )\w+=(?=['"])
        | \d+(?![kmgt]b\b|x[\da-f]+\b)[a-z:./][\w:./-]*[a-z:/] | (?<=\w\ )\.{1,2}(?=\s*(?:$|[;|)}]|-))
    )[^\s"'`(){};|&<>\#]*+(?<!\$)(?<!,@)""",
    re.VERBOSE | re.MULTILINE,
)
_ASSIGNMENT = re.compile(r"\s*\$(?:env:)?(\w+)\s*=(.*)", re.DOTALL | re.IGNORECASE)
_ITEM_END = "\ue002"
"""Stands between the items of an array."""
_SAME_FILE = ("fullname", "path", "pspath", "name")
_VARIABLE = re.compile(r"\$\{?(?:env:)?(\w+)\}?", re.IGNORECASE)
_QUOTED = re.compile(r"""@'\n(.*)\n'@|'((?:[^']|'')*)'""", re.DOTALL)
_EVALUATED = ("sub_expression", "parenthesized_expression", "script_block_expression", "array_expression")
_WORDS = ("string_literal", "variable", "generic_token", "command_parameter", "command_name")


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_powershell.language()))


def read_powershell(script: str, shell: Shell, stdin: str = "") -> str:
    """Report each command of `script` to `shell`, and return what the script would print."""
    try:
        return _read(script, shell, stdin)
    except Unbalanced:
        shell.unparsed(script)
        source, root = _parse(script)
        return _PowerShellReader(source, shell).value(root, stdin)


def _read(script: str, shell: Shell, stdin: str = "") -> str:
    """Where the grammar fails, the script is cut into ever smaller parts, and it gets each of those."""
    source, root = _parse(script)
    if not root.has_error:
        return _PowerShellReader(source, shell).value(root, stdin)
    statements, stages = split_outside(script, r"[;\n]|&&|\|\|"), split_outside(script, r"\|")
    if len(statements) > 1:
        return "".join([_read(statement, shell, stdin) for statement in statements])
    if len(stages) > 1:
        for stage in stages:
            shell.variables["_"] = _as_items(stdin)
            stdin = _read(stage, shell, stdin)
        return stdin
    assignment = _ASSIGNMENT.fullmatch(script)
    if assignment:
        shell.variables[assignment[1].upper()] = _read(assignment[2], shell)
        return ""
    return _read_words(split_outside(script, r"[\s,]+"), shell, stdin)


def _read_words(words: list[str], shell: Shell, stdin: str) -> str:
    """Read a command or an expression that the grammar rejects, with all that its brackets hold."""
    command = Command(stdin=stdin, powershell=True)
    for word in words:
        groups = groups_in(word)
        if groups and len(words) > 1:
            value = OUTPUT + markers_in(_read(word, shell))
        elif groups:
            value = OUTPUT + markers_in("".join([_read(group, shell) for group in groups]))
        else:
            value = word[1:-1] if word.startswith("'") else _expanded(word.replace('"', ""), shell)
        if command.words[-1:] in ([">"], [">>"]):
            (command.writes if command.words.pop() == ">" else command.appends).append(value)
        elif command.words or word not in ("&", "."):
            command.words += _split(value)
    return shell.run(command) if command.words else ""


def _parse(script: str) -> tuple[bytes, Node]:
    source = script.encode(errors="replace")
    # The last statement is there because the grammar takes a script without any for an error.
    return source, _parser().parse(_UNPARSABLE_WORD.sub(_mask, source.lower()) + b"\n$null").root_node


def _mask(found: re.Match[bytes]) -> bytes:
    """Letters of the same length. Before a quote they end in a blank, so the grammar sees the string."""
    before_quote = found.string[found.end() : found.end() + 1] in (b'"', b"'")
    return (b"x" * (len(found[0]) - before_quote)).ljust(len(found[0]))


class _PowerShellReader:
    def __init__(self, source: bytes, shell: Shell) -> None:
        self._source = source
        self._shell = shell

    def value(self, node: Node, stdin: str = "") -> str:
        while node.child_count == 1 and node.type.endswith("_expression"):
            node = node.children[0]  # Each level of precedence is a node, which would use up the stack.
        match node.type:
            case "command":
                return self._command(node, stdin)
            case "pipeline_chain":
                return self._pipeline(node, stdin)
            case "invokation_expression":
                return self._method(node)
            case "assignment_expression" | "foreach_statement":
                return self._binding(node)
            case "array_literal_expression":
                return _ITEM_END.join([self.value(child) for child in node.named_children])
            case "member_access" if cut(self._source, node.children[-1]).lower() not in _SAME_FILE:
                return OUTPUT + markers_in(self.value(node.children[0]))
            case "comparison_expression" | "format_expression" | "element_access":
                return OUTPUT + markers_in("".join([self.value(child) for child in node.named_children]))
            case kind if kind in _WORDS:
                return self._word(node)
        return bounded("".join([self.value(child, stdin) for child in node.named_children]))

    def _binding(self, node: Node) -> str:
        """Read an assignment or a `foreach`, which both set the first variable in them."""
        name, variables = _VARIABLE.search(cut(self._source, node)), self._shell.variables
        key = name[1].upper() if name else ""
        if node.type == "foreach_statement":
            *_, collection, body = node.named_children
            variables[key] = _as_items(self.value(collection))
            return self.value(body)
        value = self.value(node.children[-1]).rstrip("\n")
        if cut(self._source, node.children[1]).strip() != "=":  # Such as `+=`.
            value = f"{variables.get(key, '')}{_ITEM_END}{value}{OUTPUT}"
        variables[key] = bounded(value)
        return ""

    def _pipeline(self, node: Node, stdin: str) -> str:
        for child in node.named_children:
            if child.type == "redirections":
                command = Command([], stdin, powershell=True)
                self._redirect(child, command)
                stdin = self._shell.run(command)
            else:
                stdin = self.value(child, stdin)
        return stdin

    def _command(self, node: Node, stdin: str) -> str:
        command = Command([""], stdin, powershell=True)
        if stdin:
            self._shell.variables["_"] = _as_items(stdin)
        name, elements = (
            node.child_by_field_name("command_name"),
            node.child_by_field_name("command_elements"),
        )
        end = name.start_byte if name else 0
        for part in (*([name] if name else ()), *(elements.named_children if elements else ())):
            text = cut(self._source, part)
            if part.type == "redirection":
                self._redirect(part, command)
            elif part.type == "command_argument_sep" and text.strip(" \t\n`"):
                command.words[-1] += text.strip()
            elif part.type == "command_argument_sep" or part.start_byte > end:
                command.words.append("")
            if part.type not in ("redirection", "command_argument_sep"):
                first, *others = self._items(part)
                command.words[-1:] = [command.words[-1] + first, *others]
            end = part.end_byte
        command.words = [item for word in command.words for item in _split(word.strip(",")) if item]
        return self._shell.run(command)

    def _items(self, node: Node) -> list[str]:
        if node.type == "array_literal_expression":
            return [self.value(child) or cut(self._source, child) for child in node.named_children]
        text = cut(self._source, node)
        if node.type == "generic_token" and "," in text:
            return [self.value(node).replace(",", _ITEM_END)]
        return [self.value(node).rstrip("\n") or ("" if "{" in text else text)]

    def _method(self, node: Node) -> str:
        subject, *_, name, arguments = node.named_children
        listed = arguments.child_by_field_name("argument_expression_list")
        words = [self.value(argument) for argument in listed.named_children] if listed else []
        owner = self.value(subject)
        printed = self._shell.run(Command([f".{cut(self._source, name)}", *words], owner, powershell=True))
        return markers_in("".join(words)) + printed

    def _redirect(self, node: Node, command: Command) -> None:
        (command.appends if ">>" in cut(self._source, node) else command.writes).extend(self._targets(node))

    def _targets(self, node: Node) -> list[str]:
        if node.type == "redirected_file_name":
            return [self.value(node)]
        return [target for child in node.named_children for target in self._targets(child)]

    def _word(self, node: Node) -> str:
        text = cut(self._source, node)
        if quoted := _QUOTED.fullmatch(text):
            return quoted[1] or (quoted[2] or "").replace("''", "'")
        if node.type == "string_literal":
            for part in node.children[0].named_children:
                if part.type in _EVALUATED:
                    text = text.replace(cut(self._source, part), self.value(part), 1)
            text = text.strip("@")[1:-1]
        return _expanded(text, self._shell)


def _expanded(text: str, shell: Shell) -> str:
    known = shell.variables
    return bounded(_VARIABLE.sub(lambda name: known.get(name[1].upper(), name[0]), text).replace("`", ""))


def _split(word: str) -> list[str]:
    """The arguments that a word becomes: the items of an array, or the lines of a listing."""
    return re.split(f"[{_ITEM_END}\n]", word) if LISTING in word else word.split(_ITEM_END)


def _as_items(piped: str) -> str:
    """The value of a variable that stands for each item in turn."""
    return piped if is_literal(piped) else _ITEM_END.join(items_in(piped.rstrip("\n") + "\n"))
