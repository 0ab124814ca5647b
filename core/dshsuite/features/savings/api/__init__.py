"""The savings report, the replay of past sessions and the user's rules, for the panel and the CLI."""

from dshsuite.features.savings.api.history import ReplayedHistory, replay_home
from dshsuite.features.savings.api.reports import (
    headline,
    latest_entries,
    ledger_stamp,
    savings_report,
    texts_of,
)
from dshsuite.features.savings.api.rules import RuleStatus, import_rules, preview_rules, rule_statuses
from dshsuite.features.savings.ledger import LedgerEntry
from dshsuite.features.savings.report import SavingsReport
from dshsuite.features.savings.techniques import kind_label, technique_label

__all__ = [
    "LedgerEntry",
    "ReplayedHistory",
    "RuleStatus",
    "SavingsReport",
    "headline",
    "import_rules",
    "kind_label",
    "latest_entries",
    "ledger_stamp",
    "preview_rules",
    "replay_home",
    "rule_statuses",
    "savings_report",
    "technique_label",
    "texts_of",
]
