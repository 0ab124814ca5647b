"""Shorter ways to write the same paths and replies. Each can be undone, or is not applied."""

import re
from itertools import groupby

from dshsuite.features.savings.result import Result
from dshsuite.features.savings.texts import TEXTS

MIN_MENTIONS = 3

_HIT = re.compile(r"^((?:[A-Za-z]:)?[^\s:]{1,300}\.[A-Za-z]\w*):\d+:", re.MULTILINE)
_NUMBERED = re.compile(r"\d+[:-]")
_AFTER_PATH = re.compile(r"([:-])\d+\1")
_CONTEXT_PATH = re.compile(r"(\S{1,300}?\.[A-Za-z]\w*)-\d+-")
_MATCH = re.compile(r"Line \d+: ")
_LISTED = re.compile(r"([\w./@~:-]{1,300}/)[\w.@-]+")
_EDITED = re.compile(
    r"The file .+ has been updated(?: successfully|(\. All occurrences were successfully replaced))\."
)
_WRITTEN = re.compile(r"<path>.*</path>\n<type>file</type>\n<content>\n(Created|Updated) file\n</content>")


def short_reply(result: Result) -> str | None:
    """Return a reply to `edit` or `write` without the path, which the call has just named."""
    if result.tool == "edit":
        edited = _EDITED.fullmatch(result.text)
        return TEXTS["reply.edited_all" if edited[1] else "reply.edited"] if edited else None
    written = _WRITTEN.fullmatch(result.text)
    return TEXTS.fill("reply.written", verb=written[1]) if written else None


def group_hits(lines: list[str]) -> list[str]:
    """Name a file once above its `path:12:text` and `path-13-text` lines, as ripgrep does in a terminal."""
    if any(map(_NUMBERED.match, lines)):  # Such a line would seem to belong to the file above it.
        return lines
    files = set(_HIT.findall("\n".join(lines)))
    grouped, current = [TEXTS["header.hits"]], None
    for line in lines:
        if not (current and line.startswith(current) and _AFTER_PATH.match(line, len(current))):
            named = (pattern.match(line) for pattern in (_CONTEXT_PATH, _HIT))
            file = next((path[1] for path in named if path and path[1] in files), None)
            if not file:
                grouped.append(line)
                current = current if line == "--" else None
                continue
            current = file
            grouped.append(file)
        grouped.append(line[len(current) + 1 :])
    return grouped


def number_matches(lines: list[str]) -> list[str]:
    """Drop the word "Line" that DSH's `grep` writes before every number."""
    if any(map(_NUMBERED.match, lines)):
        return lines
    return [line.removeprefix("Line ") if _MATCH.match(line) else line for line in lines]


def group_listing(lines: list[str]) -> list[str]:
    """Write neighbours in one folder as `folder/{a,b}`."""
    if any("/{" in line for line in lines):
        return lines

    def folder_of(line: str) -> str | None:
        listed = "/" in line and _LISTED.fullmatch(line)
        return listed[1] if listed else None

    grouped: list[str] = []
    for folder, group in groupby(lines, folder_of):
        members = list(group)
        if folder and len(members) > 1:
            members = [f"{folder}{{{','.join(member.removeprefix(folder) for member in members)}}}"]
        grouped += members
    return grouped


def relative(lines: list[str], cwd: str | None) -> list[str]:
    """Write `./` for the workspace where a line starts with it."""
    if not cwd or any(line.startswith("./") for line in lines):
        return lines
    folder = cwd.rstrip("/\\") + ("/" if "/" in cwd else "\\")
    header = TEXTS.fill("header.relative", folder=folder)
    if sum(line.startswith(folder) for line in lines) < MIN_MENTIONS:
        return lines
    return [header, *(f"./{line[len(folder) :]}" if line.startswith(folder) else line for line in lines)]
