"""Whether a new session is told about earlier ones, and in which words."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from dshsuite.features.savings.carry.states import WorkingState
from dshsuite.features.savings.settings import CarrySettings
from dshsuite.features.savings.texts import TEXTS
from dshsuite.redaction import redacted
from dshsuite.text import one_line

SUMMARY_SHARE = 0.4
MAX_NOTE_CHARS = 50_000

_CONTINUE = re.compile(
    r"^\W*(?:(?:ok(?:ay)?|please|now|let'?s|can you|could you)\W+)*"
    r"(?:(?:continue|carry on|keep going)(?:[,.!]\s|\s+(?:with|from|on|the|my|our)\b)"
    r"|(?:continue|resume|carry on|keep going|go on|pick (?:it |this )?(?:back )?up|get back to (?:it|work))"
    r"(?:\W*$|[.!]\s|,?\s+(?:please|with|where|what|yesterday\S*|(?:the |my |our )?(?:work|task)\w*)\b))"
    r"|\bwhere (?:(?:were we|was i)\s*(?:[,.?!]|$)|(?:did )?(?:we|i|you) (?:stop(?:ped)?|le(?:ave|ft) off)\b)"
    r"|\b(?:from|in) (?:the|our|my) (?:last|previous) session\s*(?:[,.!?:;](?:\s|$)|$)"
    r"|\b(?:last|previous) session,?\s+(?:we|i|you)\b|\bfinish what (?:we|i|you) (?:started|began|were)\b"
    r"|^\W*what(?:'s| is) (?:next|left)\W*$"
    r"|^\W*(?:好的?|请|請|我们|我們|咱们|\W)*(?:继续|繼續|接着|接著)"
    r"(?:\W|$|吧|[做干幹来來写寫改]吧?(?:\W|$)|完成|工作|任务|任務|.{0,4}(?:上次|昨天|之前|刚才|剛才))"
    r"|(?:上次|昨天|之前)的.{0,6}(?:继续|繼續)\W*$|上次(?:做到|的进度|的進度)|做到哪(?:了|里|裡|儿|一?步)",
    re.IGNORECASE,
)
_STATUS_HEADING = re.compile(r"status|state|progress|to-?do|next|状态|进度|待办|下一步", re.IGNORECASE)


def asks_to_continue(text: str) -> bool:
    return bool(_CONTINUE.search(text[:500].replace("’", "'")))


def excerpt(text: str, limit: int) -> str:
    """Return the start of `text` as one line. Secrets go first, as a cut could make one unrecognisable."""
    return one_line(redacted(" ".join(text[: limit * 40].split())[: limit * 8]), limit)


def compose(
    workspace: Path, last: WorkingState | None, earlier: Sequence[WorkingState], settings: CarrySettings
) -> str:
    """Return the note for a new session; empty if there is nothing to tell."""
    lines = [*(of_state(last) if last else ()), *of_summaries(earlier, settings)]
    if not last and settings.handoff_dir:
        lines += of_handoff(workspace, settings)
    return "\n".join(within([TEXTS["carry.opening"], *lines], settings.max_chars)) if lines else ""


def of_state(state: WorkingState) -> list[str]:
    return [
        *([TEXTS["carry.unfinished"]] if state.is_unfinished else []),
        *_listed("carry.asked", state.asked),
        *_listed("carry.todos", state.todos),
        *_listed("carry.files", state.files),
    ]


def of_summaries(states: Sequence[WorkingState], settings: CarrySettings) -> list[str]:
    summaries = [summary for state in states for summary in state.summaries]
    return within(_listed("carry.summaries", summaries), int(settings.max_chars * SUMMARY_SHARE))


def of_handoff(workspace: Path, settings: CarrySettings) -> list[str]:
    """Return the lines of the user's newest note, with its sections on status and open work first."""
    folder = workspace / Path(settings.handoff_dir).expanduser()
    notes = [note for note in folder.glob(settings.handoff_glob or "*") if note.is_file()]
    if not Path(settings.handoff_dir).expanduser().is_absolute():  # A model could plant a link there.
        notes = [note for note in notes if note.resolve().is_relative_to(workspace.resolve())]

    def rank(note: Path) -> tuple[date, bool, float]:
        saved = note.stat().st_mtime
        return date.fromtimestamp(saved), any(word in note.name for word in settings.handoff_prefer), saved

    if not notes:
        return []
    newest = max(notes, key=rank)
    with newest.open(encoding="utf-8-sig", errors="replace") as file:
        sections = re.split(r"(?m)^(?=#)", file.read(MAX_NOTE_CHARS))
    sections.sort(key=lambda section: not _STATUS_HEADING.search(section.partition("\n")[0]))
    lines = within([line for line in "\n".join(sections).split("\n") if line.strip()], settings.max_chars)
    return [TEXTS.fill("carry.handoff", name=newest.name), *(excerpt(line, 400) for line in lines)]


def within(lines: Sequence[str], max_chars: int) -> list[str]:
    """Return as many lines from the top as fit in `max_chars`."""
    kept: list[str] = []
    for line in lines:
        max_chars -= len(line) + 1
        if max_chars < 0:
            break
        kept.append(line)
    return kept


def _listed(heading: str, items: Sequence[str]) -> list[str]:
    return [TEXTS[heading], *(f"- {item}" for item in items)] if items else []
