"""Rows in DSH's patch file. Edits splice lines, so that every other row stays as it was typed."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from ruamel.yaml.comments import TaggedScalar
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.representer import RoundTripRepresenter

from dshsuite.errors import Refusal
from dshsuite.home import Home, yamltext
from dshsuite.home.files import locked, read_text, write_atomically
from dshsuite.i18n import _

Entry = dict[str, Any]


class Expression(TaggedScalar):
    """A `!!js` value, which DSH works out as it loads the row."""

    def __init__(self, source: str) -> None:
        super().__init__(source, style="'", tag="tag:yaml.org,2002:js")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TaggedScalar) and (str(other.tag), other.value) == (
            str(self.tag),
            self.value,
        )


RoundTripRepresenter.add_representer(Expression, RoundTripRepresenter.represent_tagged_scalar)


class PatchFile:
    """The plugins that a `cordis.patch.yml` inserts: the home's into every profile, or a profile's own."""

    def __init__(self, home: Home, profile: str | None = None) -> None:
        self.home = home
        self.path: Path = home.patch_file
        if profile is not None:
            self.path = home.root / "profiles" / profile / home.patch_file.name

    def find(self, entry_id: str) -> Entry | None:
        return self.find_in(read_as_dsh(self.path), entry_id)

    def put(self, entry: Entry) -> bool:
        """Insert `entry`, or replace the one with its id. Returns whether the file changed."""
        return self._replace(entry["id"], entry)

    def remove(self, entry_id: str) -> bool:
        """Remove the entry with this id. Returns whether the file changed."""
        return self._replace(entry_id, None)

    def find_in(self, text: str, entry_id: str) -> Entry | None:
        return next(
            (each for each in inserted(parse_rows(self.path, text)) if each.get("id") == entry_id), None
        )

    def edited(self, text: str, entry_id: str, entry: Entry | None) -> str:
        """Return `text` with `entry` as the only entry of that id, or with no such entry for None."""
        with suppress(YAMLError, Refusal):
            text = _in_block_style(text)
            before = None
            while text != before:
                before, text = text, without_entry(text, entry_id)
            text = never_empty(text if entry is None else with_row(text, {"insert": [entry]}))
            if self.find_in(text, entry_id) == entry:
                return text
        raise Refusal(_("{path} has a layout that cannot be edited safely.", path=self.path))

    def _replace(self, entry_id: str, entry: Entry | None) -> bool:
        with editing(self.home):
            if self.find(entry_id) == entry:
                return False
            write_atomically(self.path, self.edited(read_text(self.path), entry_id, entry))
            return True


def read_as_dsh(path: Path) -> str:
    """Return a file's text with U+FFFD for bytes that are not UTF-8, as DSH reads it. Never write it back."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except FileNotFoundError:
        return ""


def editing(home: Home) -> AbstractContextManager[None]:
    """Hold the lock on all of a home's patch files."""
    home.prepare()
    return locked(home.suite / "patch.lock")


def parse_rows(path: Path, text: str) -> list[Any]:
    try:
        rows = yamltext.load(text)
    except Exception as error:  # On odd tags and dates ruamel.yaml raises errors of any kind.
        raise Refusal(_("{path} is not valid YAML: {error}", path=path, error=error)) from None
    if not isinstance(rows, list | None):
        raise Refusal(_("{path} must be a YAML list of patch rows.", path=path))
    return rows or []


def inserted(rows: list[Any]) -> list[Entry]:
    """Return the entries that the rows insert, leaving out those that they only override."""
    lists = (row.get("insert") for row in rows if isinstance(row, dict))
    return [entry for each in lists if isinstance(each, list) for entry in each if isinstance(entry, dict)]


def never_empty(text: str) -> str:
    """Return `text`, with `[]` added if it holds only comments, as DSH does not boot from such a file."""
    return text if yamltext.load(text) is not None else _appended(text, "[]\n")


def with_row(text: str, row: dict[str, Any]) -> str:
    return _appended(_in_block_style(text), yamltext.dump([row], indent_lists=False))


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


def _appended(text: str, row: str) -> str:
    root = yamltext.compose(text)
    margin = " " * root.start_mark.column if isinstance(root, SequenceNode) else ""
    separator = "\n" if text and not text.endswith("\n") else ""
    return text + separator + "".join(margin + line for line in row.splitlines(keepends=True))


def without_entry(text: str, entry_id: str) -> str:
    """Return `text` without the first entry of that id, unless its line holds other entries too."""
    root = yamltext.compose(text)
    for row in root.value if isinstance(root, SequenceNode) and not root.flow_style else ():
        entries = _field(row, "insert")
        if not isinstance(entries, SequenceNode):
            continue
        for entry in entries.value:
            name = _field(entry, "id")
            if name is not None and name.value == entry_id:
                alone = len(entries.value) == 1
                if not alone and entries.flow_style:
                    return text
                removed = row if alone else entry
                return yamltext.without_lines(text, removed.start_mark.line, yamltext.last_line(removed))
    return text


def _field(node: Node, name: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return next((value for key, value in pairs if key.value == name), None)
