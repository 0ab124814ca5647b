"""A session's timeline: the journal, and the times when no engine was there to write it."""

import math

from dshsuite.client import HomeControl
from dshsuite.home.gaps import Gap, gaps_of
from dshsuite.i18n import phrase
from dshsuite.store.journal import Entry, Journal
from dshsuite.text import one_line

__all__ = ["Entry", "timeline_of"]


def timeline_of(control: HomeControl, session: str, limit: int) -> list[Entry]:
    """Return the latest journal entries and gaps, newest first."""
    entries = Journal(control.db).of_session(session, limit)
    for gap in gaps_of(control.home, session):
        place = sum(entry.at > gap.since for entry in entries)
        entries.insert(place, _entry_of(gap))
    return entries[:limit]


def _entry_of(gap: Gap) -> Entry:
    seconds = max(1, math.ceil(gap.until - gap.since))
    text = phrase(
        "ran without the engine for {seconds} s: {reason}", seconds=seconds, reason=one_line(gap.reason)
    )
    return Entry(0, gap.since, gap.session, "gap", "error", text, {}, 1)
