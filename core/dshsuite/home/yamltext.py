"""Loading and dumping YAML in a way that keeps comments, quotes and layout."""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.scanner import RoundTripScanner, ScannerError

MAX_BRACKET_DEPTH = 64
_TO_LINE_END = re.compile(r"[ \t]*[#\n\0]")


class _Scanner(RoundTripScanner):
    def fetch_flow_collection_start(self, *arguments: Any, **options: Any) -> None:
        """Refuse brackets that are nested too deeply, which would take minutes to scan."""
        if self.flow_level >= MAX_BRACKET_DEPTH:
            problem = f"brackets are nested more than {MAX_BRACKET_DEPTH} levels deep"
            raise ScannerError(problem=problem, problem_mark=self.reader.get_mark())
        super().fetch_flow_collection_start(*arguments, **options)

    def scan_to_next_token(self) -> Any:
        """Treat a tab as a space except in indentation, as DSH does and ruamel.yaml does not."""
        reader = self.reader
        while (comment := super().scan_to_next_token()) is None and reader.peek() == "\t":
            before = reader.buffer[reader.pointer - reader.column : reader.pointer]
            if not (before.strip() or _TO_LINE_END.match(reader.buffer, reader.pointer)):
                break
            reader.forward()
        return comment


def _round_trip() -> YAML:
    yaml = YAML()
    yaml.Scanner = _Scanner
    yaml.preserve_quotes = True
    yaml.width = 4096
    return yaml


def load(text: str) -> Any:
    """The document, with its comments and line numbers attached."""
    return _round_trip().load(text)


def compose(text: str) -> Node | None:
    """The document's syntax tree."""
    node: Node | None = _round_trip().compose(text)
    return node


def dump(document: Any, *, indent_lists: bool = True) -> str:
    yaml, text = _round_trip(), io.StringIO()
    if indent_lists:
        yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(document, text)
    return text.getvalue()


def dump_inline(value: Any) -> str:
    yaml, text = _round_trip(), io.StringIO()
    yaml.default_flow_style = True
    yaml.dump([value], text)
    return text.getvalue().strip()[1:-1]


def last_line(node: Node) -> int:
    """The last line of the node's own text. A block's end mark lies past the comments that follow it."""
    if isinstance(node, MappingNode) and not node.flow_style:
        key, value = node.value[-1]
        return last_line(value if value.value != "" else key)
    if isinstance(node, SequenceNode) and not node.flow_style:
        return last_line(node.value[-1])
    return int(node.end_mark.line - (node.end_mark.column == 0))


def without_lines(text: str, first: int, last: int, instead: str = "") -> str:
    """Replace a range of lines by `instead`, keeping the comment lines among them."""
    lines = text.split("\n")
    comments = [line for line in lines[first : last + 1] if line.lstrip().startswith("#")]
    return "\n".join([*lines[:first], *comments, *instead.split("\n")[:-1], *lines[last + 1 :]])
