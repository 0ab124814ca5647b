"""YAML that we rewrite: everything that a person typed has to survive."""

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode


def _round_trip() -> YAML:
    yaml = YAML()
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


def without_lines(text: str, first: int, last: int) -> str:
    """Drop a range of lines, but for its comments. Deleting from the document would lose those."""
    return "\n".join(
        line
        for number, line in enumerate(text.split("\n"))
        if not first <= number <= last or line.lstrip().startswith("#")
    )
