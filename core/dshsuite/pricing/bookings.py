"""What `state.db` knows of each session's calls, for bills and budgets."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from dshsuite.logs.follow import Log
from dshsuite.logs.slices import Slice, SliceKey
from dshsuite.store.database import Database
from dshsuite.store.served_calls import ServedCalls, ServedSum
from dshsuite.store.side_calls import SideCall, SideCalls


class Bookings:
    """Follows the database, reading only what has changed."""

    def __init__(self, db: Database, since: float = 0) -> None:
        """Served calls before `since` are left out, unless `include_root` asks for them."""
        self._side_table, self._served_table = SideCalls(db), ServedCalls(db)
        self._since = since
        self._side: dict[str, list[SideCall]] = defaultdict(list)
        self._served: dict[str, dict[object, ServedSum]] = defaultdict(dict)
        self._last_side: tuple[int, SideCall] | None = None
        self._revision = 0
        self._expected: set[SideCall] = set()
        self._changed: set[str] = set()

    def refresh(self) -> set[str]:
        """Read the new rows. Return the sessions whose calls have changed since the last refresh."""
        self._refresh_side()
        self._refresh_served()
        changed, self._changed = self._changed, set()
        return changed

    def include_root(self, root: str) -> set[str]:
        """Load the served calls of a root and its subagents, however old. Return those sessions."""
        sums = self._served_table.of_root(root)
        self._add_served(sums)
        return {calls.session for calls in sums}

    def expect(self, call: SideCall) -> None:
        """Count a side call at once, as a lock on the database may delay its row."""
        if call not in self.side(call.session):
            self._add_side(call)
            self._expected.add(call)

    def side(self, session: str) -> Collection[SideCall]:
        return self._side.get(session, ())

    def served(self, session: str) -> Collection[ServedSum]:
        return list(self._served.get(session, {}).values())  # Another thread may refresh them.

    def own_slices(self, session: str, log: Log | None) -> list[Slice]:
        """Return the calls in the session's log. Served calls fill in for a deleted or damaged one."""
        logged = log.summary.meter.slices() if log else []
        if log and not log.problem:
            return logged
        served: dict[SliceKey, Slice] = {}
        for calls in self.served(session):
            key = calls.at, calls.provider, calls.model, calls.prompt
            part = served.setdefault(key, Slice(*key))
            part.calls += calls.calls
            part.input += calls.input
            part.cache_read += calls.cache_read
            part.cache_write += calls.cache_write
            part.output += calls.output
        for part in logged:
            key = part.at, part.provider, part.model, part.prompt
            served[key] = max(part, served.get(key, part), key=lambda each: each.calls)
        return list(served.values())

    def _refresh_side(self) -> None:
        booked = self._side_table.after(self._last_side[0] - 1 if self._last_side else 0)
        if self._last_side and (not booked or booked.pop(0) != self._last_side):  # The file was replaced.
            self._changed.update(self._side)
            self._side.clear()
            self._expected.clear()
            booked, self._last_side = self._side_table.after(0), None
        for number, call in booked:
            if call not in self._expected:
                self._add_side(call)
            self._expected.discard(call)
            self._last_side = number, call

    def _refresh_served(self) -> None:
        revision = self._served_table.revision()
        if revision < self._revision:  # The file was replaced.
            self._changed.update(self._served)
            self._served.clear()
            self._revision = 0
        self._add_served(self._served_table.changed_after(self._revision, self._since))
        self._revision = revision

    def _add_side(self, call: SideCall) -> None:
        self._side[call.session].append(call)
        self._changed.add(call.session)

    def _add_served(self, sums: Iterable[ServedSum]) -> None:
        for calls in sums:
            self._served[calls.session][calls.key] = calls
            self._changed.add(calls.session)
