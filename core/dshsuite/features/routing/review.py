"""What a reviewer is shown, and what its answer means."""

import difflib
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from dshsuite.features.routing.messages import PastCall
from dshsuite.features.routing.texts import text

Verdict = Literal["APPROVE", "NEEDS-CHANGES", "BLOCKED", "UNPARSED"]

RECORDED_TOOLS = ("edit", "write", "str_replace_editor", "bash", "pwsh")
MAX_RECORD = 120_000

_DECORATION = re.compile(r"[*_#`]|^\s*(?:[-+]|\d+[.)])\s")
_LABELLED = re.compile(r"(?:(?:FINAL|OVERALL|REVIEW) )?VERDICT\s*(?:[:：–—-]\s*(.*))?")
_APPROVAL = re.compile(r"APPROVED?[.!]?")
_OBJECTION = re.compile(r"(BLOCKED)\b|NEEDS[ -]?CHANGES\b")


def verdict_of(review: str, *, is_cut: bool = False) -> Verdict:
    """Approval needs a whole reply in which every stated verdict is APPROVE and nothing more."""
    stated = list(_stated_verdicts(review))
    objections = [found for line in stated if (found := _OBJECTION.match(line))]
    if objections:
        return "BLOCKED" if any(found[1] for found in objections) else "NEEDS-CHANGES"
    return "APPROVE" if stated and not is_cut and all(map(_APPROVAL.fullmatch, stated)) else "UNPARSED"


def _stated_verdicts(review: str) -> Iterator[str]:
    own_words = re.sub(r"```.*?(?:```|\Z)", "", review, flags=re.DOTALL).upper()
    lines = [plain for line in own_words.splitlines() if (plain := _DECORATION.sub("", line).strip())]
    if lines and (_APPROVAL.fullmatch(lines[0]) or _OBJECTION.match(lines[0])):
        yield lines[0]
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if labelled := _LABELLED.fullmatch(line):
            yield labelled[1] or following


def record_of(calls: Iterable[PastCall]) -> str:
    """The session's edits as diffs, and its commands, in order. Of too long a record the end is kept."""
    record = "\n".join(filter(None, map(_entry, calls))) or text("no_changes")
    if len(record) <= MAX_RECORD:
        return record
    return f"{text('left_out', count=len(record) - MAX_RECORD)}\n{record[-MAX_RECORD:]}"


def _entry(call: PastCall) -> str:
    def argument(*names: str) -> str:
        return next((str(call.arguments[name]) for name in names if call.arguments.get(name)), "")

    if call.name in ("bash", "pwsh"):
        return f"$ {argument('command')}"
    before = argument("old_string", "old_str").splitlines()
    after = argument("new_string", "new_str", "content", "file_text").splitlines()
    # Line numbers would count from the start of the edit, not of the file.
    diff = list(difflib.unified_diff(before, after, lineterm=""))[2:]
    lines = ["@@" if line.startswith("@@") else line for line in diff]
    if not lines and call.name != "write":
        return ""
    heading = f"{call.name} {argument('file_path', 'path')}"
    return "\n".join([f"{heading} (every occurrence)" if argument("replace_all") else heading, *lines])
