"""The limits that each root session has reached, and those that the user has let it pass."""

from typing import Literal

import msgspec
from msgspec import Struct, field

from dshsuite.i18n import Phrase
from dshsuite.store.database import MAX_SESSIONS, Schema, Tables

Action = Literal["alert", "cheap", "pause"]

_ACCOUNT = "SELECT account FROM budget_accounts WHERE root = ?"


class Breach(Struct, frozen=True):
    """A limit that has been reached, and what is done about it."""

    key: str
    action: Action
    text: Phrase
    agent: str | None = None
    """Set where it concerns one agent, and not the root with all its subagents."""


class BudgetAccount(Struct):
    breaches: dict[str, Breach] = field(default_factory=dict)
    resumed: dict[str, float] = field(default_factory=dict)
    """By budget, what had been spent when the user last resumed."""

    @property
    def is_restrained(self) -> bool:
        return any(breach.action != "alert" for breach in self.breaches.values())

    def reason_to(self, action: str, agent: str) -> Breach | None:
        """Return a breach that calls for `action` on this agent."""
        applying = (breach for breach in self.breaches.values() if breach.agent in (None, agent))
        return next((breach for breach in applying if breach.action == action), None)


class BudgetAccounts(Tables):
    schema = Schema(
        "budgets",
        ("CREATE TABLE budget_accounts (root TEXT PRIMARY KEY, account BLOB)",),
        limits={"budget_accounts": MAX_SESSIONS},
    )

    def of(self, root: str) -> BudgetAccount:
        return self.db.decoded(BudgetAccount, _ACCOUNT, root) or BudgetAccount()

    def save(self, root: str, account: BudgetAccount) -> None:
        stored = msgspec.json.encode(account)
        self.db.write("REPLACE INTO budget_accounts VALUES (?, ?)", root, stored)
        self.db.expect(stored, _ACCOUNT, root)
