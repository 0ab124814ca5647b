"""The guard's decisions, as the journal keeps them."""

from typing import Literal, NamedTuple

from dshsuite.i18n import Phrase, phrase
from dshsuite.store.journal import Journal

KIND = "guard"

Judge = Literal["rule", "review", "user", "nobody"]


class Ruling(NamedTuple):
    allowed: bool
    judge: Judge
    reason: str = ""


class RecordedRuling(NamedTuple):
    id: int
    at: float
    session: str | None
    rule: str
    command: str
    ruling: Ruling


def record(journal: Journal, session: str, rule: str, command: str, ruling: Ruling) -> None:
    text = phrase("{outcome}: {command}", outcome=describe(ruling), command=command)
    level: Literal["info", "warning"] = "info" if ruling.allowed else "warning"
    journal.record(session, KIND, text, level, rule=rule, command=command, **ruling._asdict())


def recent(journal: Journal) -> list[RecordedRuling]:
    """Newest first."""
    return [
        RecordedRuling(
            entry.id,
            entry.at,
            entry.session,
            entry.detail["rule"],
            entry.detail["command"],
            Ruling(*(entry.detail[name] for name in Ruling._fields)),
        )
        for entry in journal.of_kind(KIND)
    ]


def describe(ruling: Ruling) -> Phrase:
    match ruling.judge:
        case "review":
            return phrase("review allowed") if ruling.allowed else phrase("review denied")
        case "user":
            return phrase("you allowed") if ruling.allowed else phrase("you denied")
        case "nobody":
            return phrase("no answer")
    return phrase("guard denied")
