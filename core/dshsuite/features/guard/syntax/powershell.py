"""Reads a PowerShell script into simple commands. A method call is the command `.Name`."""

import re
from functools import cache

import tree_sitter_powershell
from tree_sitter import Language, Node, Parser

from dshsuite.features.guard.syntax.shell import LISTING, Command, Shell, bounded, cut, markers_in

# The grammar rejects many bare arguments of ordinary programs, so it gets letters in their place.
# No quote, bracket or separator is replaced, and values are cut from the original, so nothing is hidden.
# It also gets all in lower case, which is the only one in which it knows `1MB`.
_UNPARSABLE_WORD = re.compile(
    rb"""(?<![^\s;|({])(?:
        --(?![$\s]*\$) | -\w[\w.-]*[=.] | \$[\w:]+[\\/] | \.{1,2}[\\/] | [\w./:-]+@ | @\w+/
        | \*(?=[.\w]) | [a-zA-Z.][\w./\\*-]*+, | (?<=\w\ )\w+=(?=['"])
        | \d+(?![kmgt]b\b)[a-zA-Z:./][\w:./-]*[a-zA-Z:/] | (?<=\w\ )\.{1,2}(?=\s*(?:$|[;|)}]|-))
    )[^\s"'`(){};|&<>\#]*+(?<!\$)""",
    re.VERBOSE | re.MULTILINE,
)
_VARIABLE = re.compile(r"\$\{?(?:env:)?(\w+)\}?", re.IGNORECASE)
_QUOTED = re.compile(r"""@'\n(.*)\n'@|'((?:[^']|'')*)'""", re.DOTALL)
_EVALUATED = ("sub_expression", "parenthesized_expression", "script_block_expression", "array_expression")
_WORDS = ("string_literal", "variable", "generic_token", "command_parameter", "command_name")


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_powershell.language()))


def read_powershell(script: str, shell: Shell, stdin: str = "") -> str:
    """Report each command of `script` to `shell`, and return what the script would print."""
    source = script.encode(errors="replace")
    # The last statement is there because the grammar takes a script without any for an error.
    plain = _UNPARSABLE_WORD.sub(_mask, source.lower())
    root = _parser().parse(plain + b"\n$null").root_node
    if root.has_error:
        shell.unparsed(script)
    return _PowerShellReader(source, shell).value(root, stdin)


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
            case "assignment_expression":
                name = _VARIABLE.search(cut(self._source, node.children[0]))
                self._shell.variables[name[1].upper() if name else ""] = self.value(node.children[-1])
                return ""
            case "foreach_statement":
                name = _VARIABLE.search(cut(self._source, node))
                self._shell.variables[name[1].upper() if name else ""] = LISTING
            case kind if kind in _WORDS:
                return self._word(node)
        return bounded("".join([self.value(child, stdin) for child in node.named_children]))

    def _pipeline(self, node: Node, stdin: str) -> str:
        for child in node.named_children:
            if child.type == "redirections":
                stdin = self._shell.run(Command([], stdin, self._targets(child)))
            else:
                stdin = self.value(child, stdin)
        return stdin

    def _command(self, node: Node, stdin: str) -> str:
        command = Command([""], stdin, powershell=True)
        if stdin:
            self._shell.variables["_"] = markers_in(stdin) or stdin
        name, elements = (
            node.child_by_field_name("command_name"),
            node.child_by_field_name("command_elements"),
        )
        end = name.start_byte if name else 0
        for part in (*([name] if name else ()), *(elements.named_children if elements else ())):
            text = cut(self._source, part)
            if part.type == "redirection":
                command.writes += self._targets(part)
            elif part.type == "command_argument_sep" and text.strip(" \t\n`"):
                command.words[-1] += text.strip()
            elif part.type == "command_argument_sep" or part.start_byte > end:
                command.words.append("")
            if part.type not in ("redirection", "command_argument_sep"):
                first, *others = self._items(part)
                command.words[-1:] = [command.words[-1] + first, *others]
            end = part.end_byte
        command.words = [word.strip(",") for word in command.words if word]
        return self._shell.run(command)

    def _items(self, node: Node) -> list[str]:
        if node.type == "array_literal_expression":
            return [self.value(child) or cut(self._source, child) for child in node.named_children]
        text = cut(self._source, node)
        return [self.value(node) or ("" if "{" in text else text)]

    def _method(self, node: Node) -> str:
        subject, *_, name, arguments = node.named_children
        listed = arguments.child_by_field_name("argument_expression_list")
        words = [self.value(argument) for argument in listed.named_children] if listed else []
        owner = self.value(subject)
        printed = self._shell.run(Command([f".{cut(self._source, name)}", *words], owner, powershell=True))
        return markers_in("".join(words)) + printed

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
        known = self._shell.variables
        return bounded(_VARIABLE.sub(lambda name: known.get(name[1].upper(), name[0]), text).replace("`", ""))
