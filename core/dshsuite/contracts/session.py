"""A session as the panel and the CLI list it, and the words that name it."""

from pathlib import PureWindowsPath
from typing import Literal

from msgspec import Struct

from dshsuite.config.scope import Scope
from dshsuite.contracts.check_status import CheckStatus
from dshsuite.contracts.models import Tier
from dshsuite.i18n import Phrase, _
from dshsuite.store.live import LiveSession
from dshsuite.text import one_line

State = Literal["waiting", "failed", "working", "idle", "crashed", "ended", "unreadable"]
Unread = Literal["news", "question"]


class Session(Struct, frozen=True, gc=False):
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
    """Whose settings apply to it: those of its root."""
    copy_of: str | None = None
    """The real project, if `cwd` is an isolated copy of it."""
    depth: int = 0
    live: LiveSession | None = None
    """Set while an engine serves it."""
    remark: Phrase | None = None
    """What it waits for, why it failed, or what is wrong with its log."""
    folder: str | None = None
    cost: float | None = None
    """Of its own calls and ours for it. None if none of them has a price, or they are not priced yet."""
    unpriced: int = 0
    """Calls that `cost` leaves out."""
    currency: str = "USD"
    saved: float | None = None
    """The share of its bill that shorter results saved, net of overhead."""
    activity: tuple[int, ...] = ()
    """Calls in each of the last minutes; empty if there were none."""
    held_until: float | None = None
    """Set while a working session waits for the end of the peak price."""
    on_fallback: bool = False
    turn_ended_at: float = 0
    turn_ending: str | None = None
    """Why its latest turn ended, in DSH's words."""
    unread: Unread | None = None
    """Set from the end of a root's turn, or its crash, until the user opens it or sends it on."""
    check: CheckStatus | None = None
    """Set for a root session whose own check has been due."""
    shown_check: CheckStatus | None = None
    """What a list shows: the checks of its graded run where those have the say, and else `check`."""

    @property
    def root(self) -> str:
        """The id of the session that the user started: its own, unless it is a subagent."""
        return self.scope.session or self.id


def id_starts_with(session: str, typed: str) -> bool:
    """Return whether an id starts with what the user typed, in any case, with or without `session-`."""
    prefix = typed.strip().lower()
    return bool(prefix) and session.lower().startswith((prefix, f"session-{prefix}"))


def short_id(session: str) -> str:
    """Return the first characters of a UUID, and any other id whole."""
    name = session.removeprefix("session-")
    return one_line(name[:8] if len(name) >= 32 else session)


def title_of(session: Session, limit: int = 200) -> str:
    return one_line(session.title or short_id(session.id), limit)


def project_of(session: Session) -> str:
    """Return the name of the session's project. A Windows path takes the separators of every system."""
    return one_line(PureWindowsPath(session.copy_of or session.cwd or "").name)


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


def can_take_orders(session: Session) -> bool:
    """Return whether a session is served by an engine, or can be resumed for one."""
    return session.live is not None or not (session.parent or session.state == "unreadable")
