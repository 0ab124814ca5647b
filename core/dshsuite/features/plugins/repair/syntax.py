"""Turns a patch file that DSH cannot read into one that it can. No text is lost."""

import re
from pathlib import Path

from ruamel.yaml.reader import Reader

from dshsuite.errors import Refusal
from dshsuite.home.patch import never_empty, parse_rows
from dshsuite.i18n import _

_EMPTY_LIST = re.compile(r"^\[ *\] *(?:\n|$|(?=[#-]))", re.MULTILINE)
_TAB_INDENT = re.compile(r"^\t+", re.MULTILINE)
_FIRST_ROW = re.compile(r"^( *)-(?:\s|$)", re.MULTILINE)


def problem_of(path: Path, text: str) -> str | None:
    """Return why DSH would not boot from this text, or None if it would."""
    try:
        rows = parse_rows(path, text)
    except Refusal as refusal:
        return str(refusal)
    if never_empty(text) != text:
        return _("{path} is empty, and DSH needs at least [] there.", path=path)
    if not all(isinstance(row, dict) and isinstance(row.get("insert") or [], list) for row in rows):
        return _("{path} has a row that is not a mapping, or an insert that is not a list.", path=path)
    return None


def mended(path: Path, text: str) -> str:
    """Drop control characters and a `[]` before rows, and comment out the rows that still do not parse."""
    text = _EMPTY_LIST.sub("", Reader.NON_PRINTABLE.sub("", text))
    spaced = _TAB_INDENT.sub(lambda tabs: "  " * len(tabs[0]), text)
    if not problem_of(path, spaced):
        return spaced
    first_row = _FIRST_ROW.search(text)
    margin = first_row[1] if first_row else ""
    kept = ""
    for row in re.split(rf"^(?={margin}-(?:\s|$))", text, flags=re.MULTILINE):
        # Parse it with the earlier rows, because it may use one of their anchors.
        kept += _as_comment(row) if problem_of(path, kept + row) else row
    return never_empty(kept)


def _as_comment(row: str) -> str:
    lines = row.splitlines(keepends=True)
    return "".join(
        line if line.lstrip().startswith("#") or not line.strip() else f"# {line}" for line in lines
    )
