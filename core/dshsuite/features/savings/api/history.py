"""What a home's past sessions would have saved. Nothing needs to be installed for it."""

from collections.abc import Callable

from msgspec import Struct

from dshsuite.config.scope import Scope
from dshsuite.contracts.control import Control
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.originals import folder_of
from dshsuite.features.savings.replay import Replay, Replayed, read_log
from dshsuite.features.savings.report import SavingsReport, report_of
from dshsuite.features.savings.settings import Level, SavingsSettings
from dshsuite.home.log_roots import session_folders
from dshsuite.logs.events import MALFORMED, NEWEST_VERSION
from dshsuite.logs.follow import newest_generation
from dshsuite.pricing.settings import prices_in
from dshsuite.store.database import Database


class ReplayedHistory(Struct, frozen=True):
    report: SavingsReport
    sessions: int
    unreadable: list[str]
    """Logs that were not read to their end. What came before the damage counts."""


def replay_home(
    control: Control,
    level: Level | None = None,
    progress: Callable[[int, int], object] = lambda _done, _total: None,
    emit: Callable[[Replayed], object] = lambda _replayed: None,
) -> ReplayedHistory:
    """Replay every log with its project's settings, or at `level`.

    `progress` is given the sessions done and their total; an exception from it cancels the replay.
    """
    logs = list(filter(None, (newest_generation(str(folder)) for folder in session_folders(control.home))))
    ledger, unreadable = Ledger(Database(None)), []
    prices, bills = prices_in(control.config), []
    for done, (version, path) in enumerate(logs):
        progress(done, len(logs))
        try:
            if version > NEWEST_VERSION:
                unreadable.append(path)
            elif log := read_log(path):
                header, events = log
                settings = control.config.section(SavingsSettings, Scope(header.cwd))
                settings = settings.model_copy(update={"level": level or settings.level})
                replay = Replay(header, settings, ledger, folder_of(control.home), prices)
                bills.append(replay.bill)
                replay.run(events, emit)
        except (PermissionError, FileNotFoundError, *MALFORMED):
            unreadable.append(path)
    progress(len(logs), len(logs))
    report, stock_bill = report_of(ledger, prices), sum(bill.money for bill in bills)
    report.bill_share = (report.net.money or 0) / stock_bill if stock_bill else None
    return ReplayedHistory(report, len(logs), unreadable)
