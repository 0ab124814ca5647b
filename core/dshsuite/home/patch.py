"""Rows in DSH's patch file. Edits splice lines, so that every other row stays as it was typed."""

from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from dshsuite.errors import Refusal
from dshsuite.home import Home, yamltext
from dshsuite.home.files import locked, read_text, write_atomically
from dshsuite.i18n import _

Entry = dict[str, Any]


class PatchFile:
    """The plugins that a home's `cordis.patch.yml` inserts into every profile."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.path: Path = home.patch_file

    def find(self, entry_id: str) -> Entry | None:
        return self._find(read_text(self.path), entry_id)

    def put(self, entry: Entry) -> bool:
        """Insert `entry`, or replace the one with its id. Returns whether the file changed."""
        return self._replace(entry["id"], entry)

    def remove(self, entry_id: str) -> bool:
        """Returns whether the file changed."""
        return self._replace(entry_id, None)

    def _replace(self, entry_id: str, entry: Entry | None) -> bool:
        self.home.prepare()
        with locked(self.home.suite / "patch.lock"):
            text = read_text(self.path)
            if self._find(text, entry_id) == entry:
                return False
            text = _without_entry(_in_block_style(text), entry_id)
            if entry is not None:
                text = _with_row(text, yamltext.dump([{"insert": [entry]}], indent_lists=False))
            elif not self._rows(text):
                text = _with_row(text, "[]\n")  # DSH does not boot from a file of comments alone.
            if self._find(text, entry_id) != entry:
                raise Refusal(_("{path} has a layout that cannot be edited safely.", path=self.path))
            write_atomically(self.path, text)
            return True

    def _find(self, text: str, entry_id: str) -> Entry | None:
        rows = (row for row in self._rows(text) if isinstance(row, dict))
        entries = (entry for row in rows for entry in row.get("insert") or ())
        return next((e for e in entries if isinstance(e, dict) and e.get("id") == entry_id), None)

    def _rows(self, text: str) -> list[Any]:
        try:
            rows = yamltext.load(text)
        except YAMLError as error:
            raise Refusal(_("{path} is not valid YAML: {error}", path=self.path, error=error)) from None
        if not isinstance(rows, list | None):
            raise Refusal(_("{path} must be a YAML list of patch rows.", path=self.path))
        return rows or []


def _in_block_style(text: str) -> str:
    root = yamltext.compose(text)
    if not isinstance(root, SequenceNode) or not root.flow_style:
        return text
    if not root.value:
        before, after = text[: root.start_mark.index], text[root.end_mark.index :]
        return before + after.lstrip(" ").removeprefix("\n")
    rows = yamltext.load(text)
    rows.fa.set_block_style()
    return yamltext.dump(rows, indent_lists=False)


def _with_row(text: str, row: str) -> str:
    root = yamltext.compose(text)
    margin = " " * root.start_mark.column if isinstance(root, SequenceNode) else ""
    separator = "\n" if text and not text.endswith("\n") else ""
    return text + separator + "".join(margin + line for line in row.splitlines(keepends=True))


def _without_entry(text: str, entry_id: str) -> str:
    root = yamltext.compose(text)
    for row in root.value if isinstance(root, SequenceNode) else ():
        inserted = _field(row, "insert")
        for entry in inserted.value if isinstance(inserted, SequenceNode) else ():
            if (name := _field(entry, "id")) is not None and name.value == entry_id:
                alone = inserted is not None and len(inserted.value) == 1
                if not alone and inserted is not None and inserted.flow_style:  # type: ignore[attr-defined]
                    return text  # Its line holds other entries too.
                doomed = row if alone else entry
                return yamltext.without_lines(text, doomed.start_mark.line, yamltext.last_line(doomed))
    return text


def _field(node: Node, name: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return next((value for key, value in pairs if key.value == name), None)
