"""Shorter ways to write the same paths and replies. Nothing is lost."""

import re
from itertools import groupby

from dshsuite.features.savings.shaping.result import Result
from dshsuite.features.savings.texts import for_model

MIN_MENTIONS = 3

_HIT = re.compile(r"((?:[A-Za-z]:)?[^\s:]{1,300}?\.[A-Za-z]\w*)([:-])\d+\2")
_NUMBERED = re.compile(r"([:-])\d+\1")
_MATCH = re.compile(r"Line \d+: ")
_LISTED = re.compile(r"([\w./@~:-]+/)[\w.@-]+")
_EDITED = re.compile(
    r"The file .+ has been updated(?: successfully|(\. All occurrences were successfully replaced))\."
)
_WRITTEN = re.compile(r"<path>.*</path>\n<type>file</type>\n<content>\n(Created|Updated) file\n</content>")


def short_reply(result: Result) -> str | None:
    """A reply to `edit` or `write` without the path, which the call has just named."""
    if result.tool == "edit" and (edited := _EDITED.fullmatch(result.text)):
        return for_model("reply.edited_all" if edited[1] else "reply.edited")
    if result.tool == "write" and (written := _WRITTEN.fullmatch(result.text)):
        return for_model("reply.written", verb=written[1])
    return None


def group_hits(lines: list[str]) -> list[str]:
    """Name a file once above its `path:12:text` lines, as ripgrep does in a terminal."""
    grouped, current = [], None
    for line in lines:
        if current and line.startswith(current) and _NUMBERED.match(line, len(current)):
            grouped.append(line[len(current) + 1 :])
        elif hit := _HIT.match(line):
            current = hit[1]
            grouped += [current, line[hit.end(2) :]]
        else:
            grouped.append(line)
            current = current if line == "--" else None
    return grouped


def number_matches(lines: list[str]) -> list[str]:
    """DSH's `grep` writes "Line" before every number."""
    return [line.removeprefix("Line ") if _MATCH.match(line) else line for line in lines]


def group_listing(lines: list[str]) -> list[str]:
    """Write neighbours in one folder as `folder/{a,b}`."""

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


def relative(lines: list[str], cwd: str | None, *, anywhere: bool) -> list[str]:
    """Drop the workspace from paths: at the start of a line, or where no file is quoted, `anywhere`."""
    if not cwd:
        return lines
    folder = cwd.rstrip("/\\") + ("/" if "/" in cwd else "\\")
    text = "\n" + "\n".join(lines)
    if len(folder) < 8 or text.count(folder) < MIN_MENTIONS:
        return lines
    before = r"[\s(\"'=`*]" if anywhere else r"\n"
    text, mentions = re.subn(rf"({before}){re.escape(folder)}(?=[\w.])", r"\1", text)
    return (
        (for_model("footer.relative", folder=folder) + text).split("\n")
        if mentions >= MIN_MENTIONS
        else lines
    )
