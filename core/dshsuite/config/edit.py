"""Change one key in the text of a settings file, and keep the rest as it was typed."""

import re
from collections.abc import Sequence
from textwrap import indent
from typing import Any

from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from dshsuite.config.parse import key_as_written
from dshsuite.home import yamltext

_PROLOGUE = re.compile(r"(?:[ \t]*(?:#.*)?\n)*---[ \t]*(?:#.*)?\n")


class Unset:
    """Marks a key that is absent. None cannot, as it is a valid value."""


UNSET = Unset()


def value_at(document: Any, path: Sequence[str]) -> Any:
    """Return the value at `path`, or `UNSET`."""
    for key in path:
        if not isinstance(document, dict):
            return UNSET
        document = document.get(key_as_written(document, key), UNSET)
    return document


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    """Return `text` with `value` at `path`. `UNSET` removes the key."""
    found = _PROLOGUE.match(text)  # Loading would drop the comments before `---`.
    prologue = found[0] if found else ""
    text = _with_aliases_copied(text.removeprefix(prologue), path)
    return prologue + (_without_key(text, path) if value is UNSET else _with_key(text, path, _plain(value)))


def _with_key(text: str, path: Sequence[str], value: Any) -> str:
    """Set a key. Old values are cut out by line, as deleting them from the document would drop comments."""
    document = yamltext.load(text)
    old = value_at(document, path)
    if value and isinstance(value, dict) and isinstance(old, dict):
        changes = {key: each for key, each in value.items() if value_at(old, [key]) != each}
        stale = old.keys() - {key_as_written(old, key) for key in value}
        for key, each in (changes | dict.fromkeys(stale, UNSET)).items():
            text = with_value(text, [*path, key], each)
        return text
    pair = _pair_at(text, path) if isinstance(old, dict | list) else None
    if pair and _is_block(pair[1]):
        key, node = pair
        instead = indent(yamltext.dump({key.value: value}), " " * key.start_mark.column)
        return yamltext.without_lines(text, key.start_mark.line, yamltext.last_line(node), instead)
    root = mapping = {} if document is None else document
    for name in path[:-1]:
        key = key_as_written(mapping, name)
        if not isinstance(mapping.get(key), dict):
            mapping[key] = {}
        mapping = mapping[key]
    mapping[key_as_written(mapping, path[-1])] = value
    if text and document is None:  # Comments alone make no document, and would be lost.
        return text.removesuffix("\n") + "\n" + yamltext.dump(root)
    return yamltext.dump(root)


def _without_key(text: str, path: Sequence[str]) -> str:
    document = yamltext.load(text)
    if value_at(document, path) is UNSET:
        return text
    while len(path) > 1 and len(value_at(document, path[:-1])) == 1:
        path = path[:-1]
    pair = _pair_at(text, path)
    if pair:
        key, node = pair
        last = yamltext.last_line(node if node.value and not _is_alias(key, node) else key)
        return yamltext.without_lines(text, key.start_mark.line, last)
    parent = value_at(document, path[:-1])
    del parent[key_as_written(parent, path[-1])]
    return yamltext.dump(document)


def _pair_at(text: str, path: Sequence[str]) -> tuple[Node, Node] | None:
    """Return the syntax nodes of the key at `path` and its value; None if absent or in flow style."""
    node, pair = yamltext.compose(text), None
    for name in path:
        pairs = node.value if isinstance(node, MappingNode) and not node.flow_style else ()
        by_key = {key.value: (key, value) for key, value in pairs if isinstance(key, ScalarNode)}
        pair = by_key.get(key_as_written(by_key, name))
        if pair is None:
            break
        node = pair[1]
    return pair


def _is_alias(key: Node, value: Node) -> bool:
    return bool(value.start_mark.index < key.start_mark.index)


def _is_block(value: Node) -> bool:
    """Whether the value is in block style and has no anchor."""
    return not (getattr(value, "flow_style", True) or value.anchor)


def _with_aliases_copied(text: str, path: Sequence[str]) -> str:
    """Replace an alias or a merge on the way to `path` by a copy, so that the edit spares its anchor."""
    if "*" not in text:
        return text
    document = mapping = yamltext.load(text)
    for name in path[:-1]:
        key, child = key_as_written(mapping, name), value_at(mapping, [name])
        if not isinstance(child, CommentedMap):
            break
        place = (mapping.lc.data or {}).get(key)
        if place is None or child.lc.line < place[0]:
            mapping[key] = _plain(child)
            return yamltext.dump(document)
        mapping = child
    return text


def _plain(value: Any) -> Any:
    """Return a copy of `value` without the comments and anchors of its document."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
