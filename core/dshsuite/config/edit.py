"""Change one key in the text of a settings file, and keep the rest as it was typed."""

from collections.abc import Sequence
from typing import Any

from ruamel.yaml.nodes import MappingNode

from dshsuite.config.parse import spelling
from dshsuite.home import yamltext


class Unset:
    """The absence of a value, where None would be a value."""


UNSET = Unset()


def value_at(document: Any, path: Sequence[str]) -> Any:
    for key in path:
        if not isinstance(document, dict):
            return UNSET
        document = document.get(spelling(document, key), UNSET)
    return document


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    if value is UNSET:
        return _without_key(text, path)
    for key in reversed(path):
        value = {key: value}
    document = yamltext.load(text)
    if document is None:  # Comments alone make no document, and would be lost.
        return (text if not text or text.endswith("\n") else f"{text}\n") + yamltext.dump(value)
    _update(document, value, len(path))
    return yamltext.dump(document)


def _update(mapping: dict[Any, Any], changes: dict[str, Any], depth: int) -> None:
    """Update in place, as comments hang on the existing keys. Below `depth`, other keys go."""
    if depth <= 0:
        for key in mapping.keys() - {spelling(mapping, key) for key in changes}:
            del mapping[key]
    for name, value in changes.items():
        key = spelling(mapping, name)
        if isinstance(value, dict) and isinstance(mapping.get(key), dict):
            _update(mapping[key], value, depth - 1)
        else:
            mapping[key] = value


def _without_key(text: str, path: Sequence[str]) -> str:
    document = yamltext.load(text)
    if value_at(document, path) is UNSET:
        return text
    while len(path) > 1 and len(value_at(document, path[:-1])) == 1:
        path = path[:-1]
    node: Any = yamltext.compose(text)
    for depth, name in enumerate(path):
        typed = spelling(value_at(document, path[:depth]), name)
        pairs = node.value if isinstance(node, MappingNode) and not node.flow_style else ()
        pair = next((pair for pair in pairs if pair[0].value == typed), None)
        if pair is None:  # In flow style the key shares its line with others.
            parent = value_at(document, path[:-1])
            del parent[spelling(parent, path[-1])]
            return yamltext.dump(document)
        key, node = pair
    return yamltext.without_lines(text, key.start_mark.line, yamltext.last_line(node if node.value else key))
