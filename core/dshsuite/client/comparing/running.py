"""Runs a comparison to its end. The panel starts this module as a process, so that it outlasts the panel."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress

from dshsuite.client import HomeControl
from dshsuite.client.billing import current_bills
from dshsuite.client.comparing.figures import next_limit
from dshsuite.client.comparing.planning import task_of
from dshsuite.client.comparing.records import (
    Comparison,
    RunOutcome,
    TrialRun,
    file_of,
    find_comparison,
    is_running,
    save,
)
from dshsuite.client.sessions import list_sessions
from dshsuite.client.starting import start_session
from dshsuite.client.waiting import POLL_SECONDS, settled, trouble_of
from dshsuite.contracts.hosts import ask_session, live_sessions
from dshsuite.contracts.requests import IsWorking, Send
from dshsuite.contracts.session import Session
from dshsuite.errors import Refusal
from dshsuite.features.budgets.api import is_out_for_today, spent_budgets
from dshsuite.features.isolation import api as isolation
from dshsuite.home import Home
from dshsuite.home.copies import copy_key, read_record
from dshsuite.home.files import locked
from dshsuite.home.launcher import run_detached
from dshsuite.home.locks import is_held
from dshsuite.home.private import FILE_MODE
from dshsuite.i18n import _
from dshsuite.polling import poll
from dshsuite.pricing.bills import total_of
from dshsuite.redaction import redacted
from dshsuite.store.journal import MAX_ENTRIES, Journal
from dshsuite.text import one_line

STOP_SECONDS = 10
MODULE = "dshsuite.client.comparing.running"


class ComparisonRunner:
    """Starts the runs in turn, and records their figures. It can go on where another was killed."""

    def __init__(
        self, control: HomeControl, id: str, on_end: Callable[[TrialRun], object] | None = None
    ) -> None:
        control.require_writable()
        if is_held(file_of(control.home, id, "lock")):
            raise Refusal(_("That comparison is running already."))
        self._control, self._id, self._on_end = control, id, on_end

    def run(self) -> Comparison:
        home = self._control.home
        with locked(file_of(home, self._id, "lock"), timeout=1):
            self._comparison = comparison = find_comparison(home, self._id)
            comparison.problem = None
            file_of(home, self._id, "stop").unlink(missing_ok=True)
            try:
                self._run_all()
            except (Refusal, OSError) as error:
                comparison.problem = str(error)
            except KeyboardInterrupt:
                comparison.problem = _("It was stopped.")
            for run in comparison.runs_that_are("running"):
                self._finish(run, "stopped")
            for run in comparison.runs_that_are("planned"):
                _discard_copy(self._control, run)
            if not comparison.runs_that_are("planned"):
                comparison.task = one_line(redacted(comparison.task))
            save(home, comparison)
        return comparison

    def _run_all(self) -> None:
        control, comparison = self._control, self._comparison
        for run in comparison.runs_that_are("planned"):  # All now, so that they start from the same files.
            self._obey_stop()
            isolation.prepare_copy(control, run.session, comparison.project)
        for run in comparison.runs_that_are("running"):
            start_session(control, task_of(comparison, run, run.limit), run.session)
        while True:
            self._obey_stop()
            for run in comparison.runs_that_are("running"):
                session = settled(control, run.session)
                if session:
                    self._judge(run, session)
            planned, running = comparison.runs_that_are("planned"), comparison.runs_that_are("running")
            limit = next_limit(comparison)
            if planned and limit and len(running) < comparison.parallel:
                self._start(planned[0], limit)
            elif running:
                time.sleep(POLL_SECONDS)
            elif planned:
                raise Refusal(_("The rest of the budget is too small for another run."))
            else:
                return

    def _obey_stop(self) -> None:
        if file_of(self._control.home, self._id, "stop").exists():
            raise Refusal(_("It was stopped."))

    def _start(self, run: TrialRun, limit: float) -> None:
        run.outcome, run.limit = "running", limit
        save(self._control.home, self._comparison)
        try:
            start_session(self._control, task_of(self._comparison, run, limit), run.session)
        except Refusal:
            if run.session not in live_sessions(self._control):
                run.outcome = "planned"
            raise

    def _judge(self, run: TrialRun, session: Session) -> None:
        outcome = self._outcome_of(run, session)
        if outcome == "capped" and is_out_for_today(self._control, run.session):
            raise Refusal(
                _("Your daily budget is spent. Raise {key}, or resume tomorrow.", key="budgets.day")
            )
        if outcome == "error":
            run.problem = redacted(trouble_of(self._control, session) or "")
        self._finish(run, outcome)

    def _has_fallen_back(self, run: TrialRun) -> bool:
        """Return whether another model stood in for one of the variant's.

        A route that DSH cannot serve is skipped without a failure, and so leaves only its successor.
        """
        settings = next(each.settings for each in self._comparison.variants if each.name == run.variant)
        names_route = any(key.startswith(("tiers.cheap", "tiers.strong")) for key in settings)
        return any(
            entry.kind == "fallback"
            or (names_route and entry.kind == "route" and not entry.detail.get("tier"))
            for entry in Journal(self._control.db).of_session(run.session, MAX_ENTRIES)
        )

    def _outcome_of(self, run: TrialRun, session: Session) -> RunOutcome:
        check = session.check
        if check and check.phase == "settled" and check.outcome in ("passed", "flagged"):
            return "solved" if check.is_success else "flagged"
        if check and check.needs_user:
            return "failed"
        if session.state == "waiting":
            return "capped" if spent_budgets(self._control, run.session) else "asked"
        if session.turn_ending == "aborted":
            return "stopped"
        if session.state not in ("idle", "ended") or session.turn_ending != "completed":
            return "error"
        return "failed" if check else "unchecked"

    def _finish(self, run: TrialRun, outcome: RunOutcome) -> None:
        control = self._control
        if outcome in ("capped", "asked", "stopped") and run.session in live_sessions(control):
            with suppress(Refusal):  # Its turn has ended meanwhile.
                ask_session(control, run.session, Send("/stop"))
        with suppress(Refusal):  # The question also has DSH write its log, from which the bill is read.
            poll(lambda: not ask_session(control, run.session, IsWorking()), STOP_SECONDS, POLL_SECONDS)
        control.index.sweep()
        family = [each for each in list_sessions(control, priced=False) if each.root == run.session]
        bills = current_bills(control)
        bill = total_of(item.totals for each in family for item in bills.get(each.id, ()))
        run.outcome, run.cost, run.unpriced, run.requests = outcome, bill.cost, bill.unpriced, bill.calls
        run.fell_back = run.counts and outcome != "error" and self._has_fallen_back(run)
        if family:
            run.seconds = max(0, (family[0].turn_ended_at or time.time()) - family[0].created_at)
        save(control.home, self._comparison)
        if self._on_end:
            self._on_end(run)


def run_in_background(control: HomeControl, comparison: Comparison) -> None:
    control.require_writable()
    run_detached(control.home, MODULE, comparison.id)


def ask_to_stop(control: HomeControl, comparison: Comparison) -> None:
    control.require_writable()
    if not is_running(control.home, comparison):
        raise Refusal(_("That comparison is not running."))
    file_of(control.home, comparison.id, "stop").touch(FILE_MODE)


def delete_comparison(control: HomeControl, comparison: Comparison) -> None:
    """Delete its results and the copies of all its runs. The sessions stay."""
    control.require_writable()
    if is_running(control.home, comparison):
        raise Refusal(_("That comparison is still running. Stop it first."))
    control.index.sweep()
    for run in comparison.runs:
        _discard_copy(control, run)
    for kind in ("json", "stop", "lock"):
        file_of(control.home, comparison.id, kind).unlink(missing_ok=True)


def _discard_copy(control: HomeControl, run: TrialRun) -> None:
    record = read_record(control.home, copy_key(run.session))
    if record and record.state != "removed":
        isolation.require_at_rest(record, list_sessions(control, priced=False))
        isolation.discard(control, record)


if __name__ == "__main__":
    ComparisonRunner(HomeControl(Home.locate()), sys.argv[1]).run()
