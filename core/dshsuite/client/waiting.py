"""Waits for a session to finish, and judges how it did."""

import math
from contextlib import suppress

from dshsuite.client import HomeControl
from dshsuite.client.graded_checks import graded_run_of
from dshsuite.client.sessions import list_sessions
from dshsuite.contracts.hosts import ask_host
from dshsuite.contracts.prose import asks_user
from dshsuite.contracts.requests import IsWorking
from dshsuite.contracts.session import Session, state_label, title_of
from dshsuite.errors import Refusal
from dshsuite.features.queue.api import find_queued, stranded_sessions, wake_dispatcher
from dshsuite.i18n import _
from dshsuite.logs.latest import LatestTurn, read_latest_turn
from dshsuite.polling import poll
from dshsuite.redaction import redacted
from dshsuite.text import one_line

POLL_SECONDS = 0.2
REPLY_CHARACTERS = 300


def wait_for(control: HomeControl, session: str, timeout: float | None = None) -> Session:
    """Block until a session has finished or needs the user, and return it. Refuses after `timeout`."""
    found = poll(lambda: settled(control, session), math.inf if timeout is None else timeout, POLL_SECONDS)
    if found is None:
        raise Refusal(_("The session is still working after {seconds:g} s.", seconds=timeout))
    return found


def settled(control: HomeControl, session: str) -> Session | None:
    """Return the session, or a subagent of it, if it needs the user or has finished. None while it works."""
    if _is_pending(control, session):
        return None
    before = _read(control, session)
    if before.state == "waiting":
        return before
    # The log lags behind DSH, so the engine has the last word.
    if before.state == "working" or _is_working(control, before):
        return None
    after = _read(control, session)
    if _is_pending(control, session):
        return None
    return after if (after.state, after.turn_ended_at) == (before.state, before.turn_ended_at) else None


def trouble_of(control: HomeControl, session: Session) -> str | None:
    """Return why a settled session has not finished well, or None if it has."""
    if session.state not in ("idle", "ended"):
        return ": ".join(str(part) for part in (state_label(session.state), session.remark) if part)
    audit = graded_run_of(control, session.id)
    if audit and audit.run.is_live:
        return str(audit.standing)
    if session.check and not session.check.is_success:
        return str(session.check.text)
    if session.turn_ending is None:
        return _("it has had no turn")
    if session.turn_ending != "completed":
        return _("its turn did not finish: {reason}", reason=session.turn_ending)
    log = control.index.logs.get(session.folder or "")
    turn = read_latest_turn(log) if log else LatestTurn()
    for member in _family(control, session.id):
        if member.parent and _was_cut_off(member, turn.started_at, session.turn_ended_at):
            return _("its subagent did not finish: {title}", title=title_of(member, 60))
    if asks_user(turn.reply):
        reply = one_line(redacted(turn.reply), REPLY_CHARACTERS)
        return _("its reply asks you something: {text}", text=reply)
    return None


def _was_cut_off(subagent: Session, turn_start: float, turn_end: float) -> bool:
    """Return whether a subagent outlived its root's latest turn, and then did not complete its own."""
    if subagent.state == "crashed":
        return subagent.updated_at >= turn_start
    return subagent.turn_ending != "completed" and subagent.turn_ended_at > turn_end


def _is_pending(control: HomeControl, session: str) -> bool:
    """Return whether the session has yet to be started or resumed. Refuses a queued task that has failed."""
    entry = find_queued(control, session)
    if entry and entry.state == "failed":
        raise Refusal(_("The task could not start: {problem}", problem=entry.problem))
    if entry is None and all(each.session != session for each in stranded_sessions(control.home, control.db)):
        return False
    wake_dispatcher(control)
    return True


def _read(control: HomeControl, session: str) -> Session:
    index = control.index
    index.glance(index.folders_named([session]))
    family = _family(control, session)
    if not family:
        raise Refusal(_("DSH has no log of that session."))
    return next((each for each in family if each.state == "waiting"), family[0])


def _family(control: HomeControl, session: str) -> list[Session]:
    listed = list_sessions(control, priced=False)
    return [each for each in listed if session in (each.id, each.root)]


def _is_working(control: HomeControl, session: Session) -> bool:
    with suppress(Refusal):  # It has closed meanwhile, or this process may only read.
        if session.live:
            return ask_host(control, session.live.host, IsWorking(), session.id)
    return False
