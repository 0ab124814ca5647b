"""The list of sessions: DSH's logs, joined with what the engines know."""

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from dshsuite.config.scope import Scope
from dshsuite.contracts.models import Tier
from dshsuite.control import Control
from dshsuite.control.hosts import live_sessions
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.routing.status import RoutingStatus
from dshsuite.i18n import Phrase, _, phrase
from dshsuite.logs.events import Header
from dshsuite.logs.follow import Log
from dshsuite.logs.locks import locked_inodes
from dshsuite.logs.summary import Summary
from dshsuite.store.live import LiveSession, LiveSessions

State = Literal["waiting", "failed", "working", "idle", "crashed", "ended", "unreadable"]

GUESS_SECONDS = 300
"""With no lock to see, an open turn this recent counts as working."""
NEWS_SECONDS = 3_600
"""How long a failure of a closed session stays at the top."""


class Session(Struct, frozen=True):
    id: str
    title: str
    cwd: str | None
    parent: str | None
    """Set for a subagent."""
    state: State
    model: str | None
    tier: Tier | None
    tokens: int
    context_tokens: int
    context_window: int | None
    created_at: float
    updated_at: float
    is_open: bool
    """Some DSH holds it open."""
    scope: Scope
    """Whose settings govern it: its root's."""
    depth: int = 0
    live: LiveSession | None = None
    """Set while an engine serves it."""
    remark: Phrase | None = None
    """What it waits for, why it failed, or what is wrong with its log."""
    folder: str | None = None
    cost: float | None = None


def list_sessions(control: Control) -> list[Session]:
    """The indexed sessions, with those that need the user first, and children under their parents."""
    now, held = time.time(), locked_inodes()
    live, needs = live_sessions(control), LiveSessions(control.db).needs()
    tiers = RoutingStatus(control.db).tiers()
    logs = {log.summary.header.id: (folder, log) for folder, log in list(control.index.logs.items())}
    for unlogged in live.keys() - logs.keys():  # A session reaches the disk with its first event.
        root, cwd = live[unlogged].root, live[unlogged].cwd
        header = Header(
            unlogged, cwd=cwd, parent_session=root, origin="subagent" if root != unlogged else None
        )
        logs[unlogged] = ("", Log("", 0, Summary(header)))
    children: dict[str | None, list[str]] = defaultdict(list)
    for session, (_folder, log) in logs.items():
        parent = _parent_of(log.summary.header)
        children[parent if parent in logs else None].append(session)

    def family(session: str, depth: int, scope: Scope | None) -> Iterator[Session]:
        folder, log = logs[session]
        summary, header = log.summary, log.summary.header
        guessed = held is None and session not in live
        recent = summary.turn_open and now - summary.updated_at < GUESS_SECONDS
        is_open = recent if guessed else session in live or log.lock_inode in (held or ())
        state, remark = _state_of(log, is_open, needs.get(session) if session in live else None)
        scope = scope or Scope(header.cwd, session)
        yield Session(
            id=session,
            title=summary.title,
            cwd=header.cwd,
            parent=_parent_of(header),
            state=state,
            model=summary.model,
            tier=tiers.get(session),
            tokens=sum(summary.tokens),
            context_tokens=summary.context_tokens,
            context_window=summary.context_window,
            created_at=header.created_at / 1000,
            updated_at=summary.updated_at,
            is_open=is_open,
            scope=scope,
            depth=depth,
            live=live.get(session),
            remark=remark or (phrase("the state is a guess") if guessed and summary.turn_open else None),
            folder=folder or None,
        )
        for child in sorted(
            children.get(session, ()), key=lambda child: logs[child][1].summary.header.created_at
        ):
            yield from family(child, depth + 1, scope)

    families = [list(family(root, 0, None)) for root in children[None]]
    families.sort(key=lambda members: _rank(members, now))
    return [session for members in families for session in members]


def find_session(control: Control, prefix: str) -> Session:
    """The session with this id, or the only one whose id starts so, with or without `session-`."""
    control.index.sweep()
    sessions, wanted = list_sessions(control), prefix.strip().lower()
    found = [session for session in sessions if session.id == prefix] or [
        session
        for session in sessions
        if wanted and session.id.lower().startswith((wanted, f"session-{wanted}"))
    ]
    if not found:
        raise Refusal(_("No session starts with {prefix}. See dshsuite sessions.", prefix=prefix))
    if len(found) > 1:
        some = ", ".join(session.id for session in found[:3])
        raise UsageError(
            _("{count} sessions start with {prefix}: {some}", count=len(found), prefix=prefix, some=some)
        )
    return found[0]


def short_id(session: str) -> str:
    """Enough of a UUID to name its session; any other id whole."""
    name = session.removeprefix("session-")
    return name[:8] if len(name) >= 32 else session


def state_label(state: State) -> str:
    return {
        "waiting": _("waiting"),
        "failed": _("failed"),
        "working": _("working"),
        "idle": _("idle"),
        "crashed": _("crashed"),
        "ended": _("ended"),
        "unreadable": _("unreadable"),
    }[state]


def _parent_of(header: Header) -> str | None:
    return header.parent_session if header.origin == "subagent" else None


def _state_of(log: Log, is_open: bool, need: Phrase | None) -> tuple[State, Phrase | None]:
    summary = log.summary
    if log.problem and log.offset == 0:
        return "unreadable", log.problem
    if need or (is_open and summary.awaiting):
        return "waiting", need or phrase("waits for your answer")
    if summary.turn_open:
        return "working" if is_open else "crashed", log.problem
    if summary.error:
        return "failed", phrase("{text}", text=summary.error)
    return "idle" if is_open else "ended", log.problem


def _rank(family: list[Session], now: float) -> tuple[int, float]:
    """Open sessions keep their order while they work, so that rows do not dance."""
    root = family[0]
    if any(session.state == "waiting" for session in family):
        return 0, -root.created_at
    if root.state == "failed" and (root.is_open or now - root.updated_at < NEWS_SECONDS):
        return 1, -root.created_at
    return (2, -root.created_at) if root.is_open else (3, -root.updated_at)
