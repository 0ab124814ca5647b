"""Routing's read model: where each session's next request goes."""

import msgspec

from dshsuite.contracts.models import Tier
from dshsuite.contracts.questions import Decision
from dshsuite.i18n import Phrase, phrase
from dshsuite.store.database import Schema, Tables


class RoutingStatus(Tables):
    schema = Schema(
        "routing", ("CREATE TABLE routing (session TEXT PRIMARY KEY, tier TEXT, decision BLOB NOT NULL)",)
    )

    def save(self, session: str, decision: Decision) -> None:
        self.db.execute(
            "REPLACE INTO routing VALUES (?, ?, ?)", session, decision.tier, msgspec.json.encode(decision)
        )

    def of(self, session: str) -> Decision | None:
        stored = self.db.value("SELECT decision FROM routing WHERE session = ?", session)
        return msgspec.json.decode(stored, type=Decision) if stored else None

    def tiers(self) -> dict[str, Tier]:
        return dict(self.db.execute("SELECT session, tier FROM routing WHERE tier IS NOT NULL"))


def summarise(decision: Decision) -> Phrase:
    text = phrase(
        "{tier} → {model}: {reason}",
        tier=phrase(decision.tier) if decision.tier else phrase("unrouted"),
        model=decision.route.model,
        reason=decision.reason,
    )
    for note in decision.notes:
        text = phrase("{text}; {note}", text=text, note=note)
    return text
