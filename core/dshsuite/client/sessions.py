"""The list of sessions: DSH's logs, joined with what the engines know."""

import threading
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import chain
from operator import itemgetter

from dshsuite.client import HomeControl
from dshsuite.client.billing import biller_of
from dshsuite.client.families import Family, families_of
from dshsuite.client.graded_checks import GradedChecks
from dshsuite.client.presence import Presence
from dshsuite.config.scope import Scope
from dshsuite.contracts.check_status import CheckStatus
from dshsuite.contracts.hosts import catch_up
from dshsuite.contracts.models import Tier
from dshsuite.contracts.session import Session, id_starts_with
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.checks.api import check_statuses
from dshsuite.features.inbox.api import Mark, unread_marks, unread_of
from dshsuite.features.queue.api import find_queued, held_until
from dshsuite.features.routing.api import latest_tiers, next_decision
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.report import money_saved, share_of_bill
from dshsuite.home.copies import real_project
from dshsuite.i18n import _
from dshsuite.logs.events import Header
from dshsuite.logs.follow import Log, logs_by_session
from dshsuite.logs.summary import Summary
from dshsuite.pricing.biller import changed_keys
from dshsuite.pricing.bills import Bills, total_of
from dshsuite.store.live import LiveSession
from dshsuite.text import one_line

RECENT_SECONDS = 3_600
"""How long a failure of a closed session stays at the top."""

Rank = tuple[int, float, str]


def list_sessions(
    control: HomeControl, *, priced: bool = True, locks: set[int] | None = None
) -> list[Session]:
    """The indexed sessions, with those that need the user first, and children under their parents.

    The list is shared: the same one is returned until a session changes. Without `priced`, costs and
    graded runs are left as they were last read, or empty. Pass the `locks` that were held when the logs were
    read: with later ones, a session that has just ended would seem to have crashed.
    """
    return _cache_of(control).sessions(priced, locks)


def find_session(control: HomeControl, prefix: str) -> Session:
    """The session with this id, or the only one whose id starts so, with or without `session-`."""
    found = _starting_with(control, prefix)
    if not found:
        catch_up(control)  # DSH may have created it just now.
        found = _starting_with(control, prefix)
    if not found:
        if find_queued(control, prefix):
            raise Refusal(_("That task has not started yet. See dshsuite queue."))
        raise Refusal(_("No session starts with {prefix}. See dshsuite sessions.", prefix=prefix))
    if len(found) > 1:
        some = ", ".join(session.id for session in found[:3])
        raise UsageError(
            _("{count} sessions start with {prefix}: {some}", count=len(found), prefix=prefix, some=some)
        )
    return found[0]


def _starting_with(control: HomeControl, prefix: str) -> list[Session]:
    control.index.sweep()
    sessions = list_sessions(control, priced=False)
    exact = [session for session in sessions if session.id == prefix]
    return exact or [session for session in sessions if id_starts_with(session.id, prefix)]


class _SessionListCache:
    """Keeps the rows between calls, and rebuilds only the families that may have changed."""

    def __init__(self, control: HomeControl) -> None:
        self._control = control
        self._lock = threading.Lock()
        self._indexed: Mapping[str, Log] = {}
        self._logged: dict[str, Log] = {}
        self._unlogged: dict[str, Log] = {}
        self._by_lock: dict[int | None, str] = {}
        self._bills: Bills = {}
        self._currency = "USD"
        self._saved: dict[str, float] = {}
        self._marks: dict[str, Mark] = {}
        self._graded = GradedChecks(control)
        self._families: dict[str, Family] = {}
        self._roots: dict[str, str] = {}
        self._rows: dict[str, tuple[Rank, list[Session]]] = {}
        self._stale: set[str] = set()
        """Sessions to rebuild next time. Open and recent ones always are, as time changes their rows."""
        self._sessions: list[Session] = []

    def sessions(self, priced: bool, locks: set[int] | None) -> list[Session]:
        with self._lock:
            presence = Presence.of(self._control, locks)
            self._stale |= self._follow_logs(presence.live) | presence.live.keys()
            self._stale |= {self._by_lock[inode] for inode in presence.locks or () if inode in self._by_lock}
            self._stale |= self._follow_inbox()
            if priced:
                self._stale |= self._follow_bills() | self._graded.refresh()
            roots = {self._roots[session] for session in self._stale if session in self._roots}
            if self._rebuild(roots, presence) or len(self._sessions) != len(self._roots):
                ranked = sorted(self._rows.values(), key=itemgetter(0))
                self._sessions = list(chain.from_iterable(map(itemgetter(1), ranked)))
            return self._sessions

    def _log(self, session: str) -> Log:
        return self._logged.get(session) or self._unlogged[session]

    def _follow_logs(self, live: Mapping[str, LiveSession]) -> set[str]:
        """Take in the index's latest logs, and return the sessions that changed."""
        before, changed = self._logged, set[str]()
        indexed = self._control.index.logs
        if indexed is not self._indexed:
            self._indexed, self._logged = indexed, logs_by_session(indexed)
            changed = changed_keys(before, self._logged)
        regroup = False
        for session in changed:
            old, new = before.get(session), self._logged.get(session)
            regroup |= not (old and new and old.summary.header == new.summary.header)
            if new:
                self._by_lock[new.lock_inode] = session
        unlogged = {
            session: _empty_log(served) for session, served in live.items() if session not in self._logged
        }
        if regroup or unlogged != self._unlogged:
            self._unlogged = unlogged
            changed |= self._regroup()
        return changed

    def _regroup(self) -> set[str]:
        """Group the sessions into families again, and return the roots of those that changed."""
        logs, before = chain(self._logged.values(), self._unlogged.values()), self._families
        self._families = families_of(log.summary.header for log in logs)
        self._roots = {session: root for root, family in self._families.items() for session, _depth in family}
        for root in before.keys() - self._families.keys():
            self._rows.pop(root, None)
        return {root for root, family in self._families.items() if family != before.get(root)}

    def _follow_inbox(self) -> set[str]:
        before, self._marks = self._marks, unread_marks(self._control)
        return {session for session, _mark in before.items() ^ self._marks.items()}

    def _follow_bills(self) -> set[str]:
        biller, bills, currency = biller_of(self._control), self._bills, self._currency
        self._bills, self._currency = biller.bills(self._logged), biller.prices.currency
        if changed := changed_keys(bills, self._bills):
            self._saved |= money_saved(Ledger(self._control.db), biller.prices, changed)
        return changed if currency == self._currency else set(self._roots)

    def _rebuild(self, roots: Collection[str], presence: Presence) -> bool:
        """Rebuild the rows of these families, and return whether any row or rank changed."""
        members = {session for root in roots for session, _depth in self._families[root]}
        tiers, differs = latest_tiers(self._control, members), False
        checks = check_statuses(self._control, roots, presence.live)
        self._stale = set()
        for root in roots:
            scope = Scope(self._log(root).summary.header.cwd, root)
            rows = [self._row(*member, scope, presence, tiers, checks) for member in self._families[root]]
            ranked = _rank(rows, presence.now), rows
            if ranked != self._rows.get(root):
                self._rows[root], differs = ranked, True
        return differs

    def _row(
        self,
        session: str,
        depth: int,
        scope: Scope,
        presence: Presence,
        tiers: Mapping[str, Tier],
        checks: Mapping[str, CheckStatus],
    ) -> Session:
        log = self._log(session)
        summary, header = log.summary, log.summary.header
        is_open, (state, remark) = presence.is_open(log), presence.state_of(log)
        if is_open or presence.now - summary.updated_at < RECENT_SECONDS:
            self._stale.add(session)
        decision = next_decision(self._control, session) if session in presence.live else None
        bill = total_of(item.totals for item in self._bills[session]) if session in self._bills else None
        may_be_held = decision is not None and state == "working"
        project = header.cwd and real_project(self._control.home, header.cwd)
        return Session(
            id=session,
            title=summary.title,
            cwd=header.cwd,
            parent=header.parent,
            state=state,
            model=one_line(summary.model) or None,
            tier=tiers.get(session),
            tokens=summary.meter.tokens,
            context_tokens=summary.context_tokens,
            context_window=summary.context_window,
            created_at=header.created_at / 1000,
            updated_at=summary.updated_at,
            is_open=is_open,
            scope=scope,
            copy_of=None if project == header.cwd else project,
            depth=depth,
            live=presence.live.get(session),
            remark=remark,
            folder=log.folder or None,
            cost=bill.cost if bill else None if summary.meter.tokens else 0.0,
            unpriced=bill.unpriced if bill else 0,
            currency=self._currency,
            saved=share_of_bill(self._saved.get(session), bill.cost if bill else None),
            activity=summary.meter.activity(presence.now) if session in self._stale else (),
            held_until=held_until(self._control, scope.session or "") if may_be_held else None,
            on_fallback=bool(decision and decision.fallback_until and decision.route.model == summary.model),
            turn_ended_at=summary.turn_ended_at,
            turn_ending=summary.turn_ending,
            check=checks.get(session),
            shown_check=self._graded.shown_check(session, checks.get(session)),
            unread=unread_of(self._marks.get(session), state),
        )


_cache_of = lru_cache(maxsize=4)(_SessionListCache)


def _empty_log(live: LiveSession) -> Log:
    """Return an empty log for a live session that has not written its first event yet."""
    origin = "subagent" if live.root != live.id else None
    return Log("", "", 0, Summary(Header(live.id, cwd=live.cwd, parent_session=live.root, origin=origin)))


def _rank(family: list[Session], now: float) -> Rank:
    """Return the sort key: waiting, failed, open, ended. Open sessions sort by creation, so rows stay put."""
    root = family[0]
    if any(session.state == "waiting" for session in family):
        return 0, -root.created_at, root.id
    if root.state == "failed" and (root.is_open or now - root.updated_at < RECENT_SECONDS):
        return 1, -root.created_at, root.id
    return (2, -root.created_at, root.id) if root.is_open else (3, -root.updated_at, root.id)
