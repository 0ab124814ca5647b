"""What `state.db` knows of each session's calls, for bills and budgets."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from dshsuite.logs.follow import Log
from dshsuite.logs.slices import Slice, SliceKey, slice_key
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

    @property
    def sessions(self) -> set[str]:
        return self._side.keys() | self._served.keys()

    def refresh(self) -> set[str]:
        """Returns the sessions whose calls have changed."""
        return self._refresh_side() | self._refresh_served()

    def include_root(self, root: str) -> set[str]:
        """Load the served calls of a root and its subagents, however old. Returns those sessions."""
        return self._hold(self._served_table.of_root(root))

    def side(self, session: str) -> Collection[SideCall]:
        return self._side.get(session, ())

    def served(self, session: str) -> Collection[ServedSum]:
        return self._served.get(session, {}).values()

    def own_slices(self, session: str, log: Log | None) -> list[Slice]:
        """The calls in the session's log, and the served calls that it lacks if it is deleted or damaged."""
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

    def _refresh_side(self) -> set[str]:
        changed = set[str]()
        booked = self._side_table.after(self._last_side[0] - 1 if self._last_side else 0)
        if self._last_side and (not booked or booked.pop(0) != self._last_side):  # Another database.
            changed, booked, self._last_side = set(self._side), self._side_table.after(0), None
            self._side.clear()
        for number, call in booked:
            self._side[call.session].append(call)
            self._last_side = number, call
            changed.add(call.session)
        return changed

    def _refresh_served(self) -> set[str]:
        changed, revision = set[str](), self._served_table.revision()
        if revision < self._revision:  # Another database.
            changed, self._revision = set(self._served), 0
            self._served.clear()
        changed |= self._hold(self._served_table.changed_after(self._revision, self._since))
        self._revision = revision
        return changed

    def _hold(self, sums: Iterable[ServedSum]) -> set[str]:
        sessions = set()
        for calls in sums:
            self._served[calls.session][calls.key] = calls
            sessions.add(calls.session)
        return sessions


def side_slice(call: SideCall) -> Slice:
    key = slice_key(call.at, call.provider, call.model, call.input + call.cache_read + call.cache_write)
    if not call.is_metered:
        return Slice(*key, unmetered=1)
    return Slice(*key, 1, call.input, call.cache_read, call.cache_write, call.output)
