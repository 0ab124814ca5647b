"""A change as hunks of lines, and as a unified diff that `git apply` reads."""

import os
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Literal

from msgspec import Struct

from dshsuite.i18n import Phrase, phrase
from dshsuite.trees.blobs import BlobStore
from dshsuite.trees.matching import Replacement, replacements
from dshsuite.trees.versions import WHY_UNSAVED, PathEdit, Version, is_folder, why_unsaved

CONTEXT_LINES = 3
SNIFFED_BYTES = 8000
"""As in git, a file is binary if these hold a zero byte."""
NO_NEWLINE = b"\\ No newline at end of file\n"

DiffForm = Literal["text", "binary", "unsaved", "folder"]


class Hunk(Struct, frozen=True):
    old: range
    """The lines that it covers, counted from 0."""
    new: range
    lines: list[bytes]
    """Each begins with a space, `-` or `+`, and has its line ending, if the file has one there."""

    @property
    def header(self) -> str:
        return f"@@ -{_span(self.old)} +{_span(self.new)} @@"

    def unified(self) -> bytes:
        lines = (line if line.endswith(b"\n") else b"%b\n%b" % (line, NO_NEWLINE) for line in self.lines)
        return f"{self.header}\n".encode() + b"".join(lines)


class EditDiff(Struct, frozen=True):
    edit: PathEdit
    hunks: tuple[Hunk, ...] = ()
    added: int = 0
    removed: int = 0
    note: Phrase | None = None
    """What the lines do not show."""
    form: DiffForm = "text"

    def unified(self) -> bytes:
        edit, name = self.edit, self.edit.path
        remark = os.fsencode(f"# {quoted(name)}: {self.note}\n") if self.note else b""
        if self.form != "text":
            return remark
        old, new = quoted(f"a/{name}"), quoted(f"b/{name}")
        lines = [f"diff --git {old} {new}", *_mode_lines(edit)]
        if self.hunks:
            end = "\t" if " " in name else ""
            lines.append(f"--- {old}{end}" if edit.before else "--- /dev/null")
            lines.append(f"+++ {new}{end}" if edit.after else "+++ /dev/null")
        elif len(lines) == 1:
            return remark
        return remark + os.fsencode("\n".join(lines) + "\n") + b"".join(hunk.unified() for hunk in self.hunks)


class LineCounts(Struct, frozen=True):
    added: int
    removed: int
    form: DiffForm

    @classmethod
    def of(cls, diffs: list[EditDiff]) -> "LineCounts":
        form: DiffForm = next((diff.form for diff in diffs if diff.form != "text"), "text")
        return cls(sum(diff.added for diff in diffs), sum(diff.removed for diff in diffs), form)


def diffs_of(store: BlobStore, edits: Iterable[PathEdit]) -> list[EditDiff]:
    return [_diff(store, part) for edit in edits for part in _of_one_kind(edit)]


def _of_one_kind(edit: PathEdit) -> list[PathEdit]:
    """A file that became a link or a folder is shown as a deletion and an addition."""
    if edit.before and edit.after and edit.before.kind != edit.after.kind and not edit.before.unsaved:
        return [PathEdit(edit.path, edit.before, None), PathEdit(edit.path, None, edit.after)]
    return [edit]


def _diff(store: BlobStore, edit: PathEdit) -> EditDiff:
    why = why_unsaved(edit.before) or why_unsaved(edit.after)
    if why:
        return EditDiff(edit, note=phrase("not saved: {why}", why=WHY_UNSAVED[why]), form="unsaved")
    if is_folder(edit.before or edit.after):
        return EditDiff(edit, note=_note_on_mode(edit) or phrase("a folder"), form="folder")
    old, new = (store.content(version) if version else b"" for version in (edit.before, edit.after))
    if old is None or new is None:
        return EditDiff(edit, note=phrase("its saved content is missing or damaged"), form="unsaved")
    if is_binary(old) or is_binary(new):
        note = phrase("binary, {old} → {new} bytes", old=f"{len(old):,}", new=f"{len(new):,}")
        return EditDiff(edit, note=note, form="binary")
    old_lines, new_lines = BytesIO(old).readlines(), BytesIO(new).readlines()
    found = replacements(old_lines, new_lines)
    hunks = tuple(_hunk(old_lines, new_lines, group) for group in _groups(found))
    added, removed = sum(len(come) for _gone, come in found), sum(len(gone) for gone, _come in found)
    is_link = any(version and version.kind == "link" for version in (edit.before, edit.after))
    return EditDiff(edit, hunks, added, removed, phrase("a link") if is_link else _note_on_mode(edit))


def _note_on_mode(edit: PathEdit) -> Phrase | None:
    if edit.before and edit.after and edit.before.mode != edit.after.mode:
        return phrase("mode {old} → {new}", old=f"{edit.before.mode:o}", new=f"{edit.after.mode:o}")
    return None


def _groups(found: list[Replacement]) -> Iterator[list[Replacement]]:
    """Yield the replacements whose context would touch, together."""
    group: list[Replacement] = []
    for gone, come in found:
        if group and gone.start - group[-1][0].stop > 2 * CONTEXT_LINES:
            yield group
            group = []
        group.append((gone, come))
    if group:
        yield group


def _hunk(old: list[bytes], new: list[bytes], group: list[Replacement]) -> Hunk:
    (first_gone, first_come), (last_gone, last_come) = group[0], group[-1]
    lead, trail = min(CONTEXT_LINES, first_gone.start), min(CONTEXT_LINES, len(old) - last_gone.stop)
    lines, place = [], first_gone.start - lead
    for gone, come in group:
        lines += [b" " + line for line in old[place : gone.start]]
        lines += [b"-" + line for line in old[gone.start : gone.stop]]
        lines += [b"+" + line for line in new[come.start : come.stop]]
        place = gone.stop
    lines += [b" " + line for line in old[place : place + trail]]
    covered = range(first_gone.start - lead, last_gone.stop + trail)
    return Hunk(covered, range(first_come.start - lead, last_come.stop + trail), lines)


def _span(lines: range) -> str:
    return str(lines.start + 1) if len(lines) == 1 else f"{lines.start + bool(lines)},{len(lines)}"


def _mode_lines(edit: PathEdit) -> list[str]:
    old, new = _git_mode(edit.before), _git_mode(edit.after)
    if not (old and new):
        return [f"new file mode {new}" if new else f"deleted file mode {old}"]
    return [] if old == new else [f"old mode {old}", f"new mode {new}"]


def _git_mode(version: Version | None) -> str | None:
    if version is None:
        return None
    return "120000" if version.kind == "link" else "100755" if version.mode & 0o100 else "100644"


def is_binary(content: bytes) -> bool:
    """Return whether git would take the content for binary."""
    return b"\0" in content[:SNIFFED_BYTES]


def quoted(name: str) -> str:
    """Return the name as git writes it: in quotes and with escapes, if it would break a line."""
    if name.isprintable() and '"' not in name and "\\" not in name:
        return name
    plain = {*range(0x20, 0x7F)} - {*b'"\\'}
    return '"{}"'.format(
        "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(name))
    )
