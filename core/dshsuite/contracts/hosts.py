"""The running DSH processes, and requests to their engines."""

import time
from contextlib import suppress

import msgspec

from dshsuite.contracts.control import Control
from dshsuite.contracts.messages import AnswerT, Request, answer_type
from dshsuite.contracts.requests import CatchUp, EndBackground
from dshsuite.errors import Refusal
from dshsuite.home.hosts import HostNote, read_notes
from dshsuite.i18n import _
from dshsuite.store.database import identity
from dshsuite.store.live import LiveSession, LiveSessions
from dshsuite.store.requests import Requests

CLAIM_SECONDS = 8
"""How long a request waits for an engine to take it: long enough for a hung engine to be replaced."""
POLL_SECONDS = 0.005
PROMPT_SECONDS = 0.1
"""After this long, a waiting request checks that its DSH still runs."""


class HostEnded(Refusal):
    """DSH ended before its engine took the request, which may so be made again."""


def running_hosts(control: Control) -> list[HostNote]:
    return [note for note in read_notes(control.home) if note.is_running]


def hosts_with_engine(control: Control) -> list[HostNote]:
    return [note for note in running_hosts(control) if note.engine_pid]


def live_sessions(control: Control) -> dict[str, LiveSession]:
    """Return the sessions that are open in a running DSH with an engine, by id."""
    return LiveSessions(control.db).on({host.id for host in running_hosts(control)})


def catch_up(control: Control) -> None:
    """Wait until the engines have recorded the sessions that they hold. They write after they act."""
    for host in hosts_with_engine(control):
        with suppress(Refusal):
            ask_host(control, host.id, CatchUp())


def ask_session(control: Control, session: str, request: Request[AnswerT]) -> AnswerT:
    """Have the engine that serves a session perform `request`. Blocks until it has answered."""
    control.require_writable()
    if session not in live_sessions(control):
        catch_up(control)
    live = live_sessions(control).get(session)
    if live:
        with suppress(HostEnded):
            return ask_host(control, live.host, request, session)
    if not request.resumes:
        raise Refusal(_("That session is not open in a DSH that runs dshsuite."))
    return ask_web_host(control, request, session)


def ask_web_host(control: Control, request: Request[AnswerT], session: str | None = None) -> AnswerT:
    """Ask a DSH that can open sessions: the user's web DSH, or else the background one."""
    from dshsuite.contracts.background import host_for_sessions  # Slow to import, and readers never need it.

    def attempt() -> AnswerT:
        host = host_for_sessions(control)
        try:
            return ask_host(control, host.id, request, session)
        except Refusal:
            if host.is_background:  # It may lack a key that the user's next attempt has in its environment.
                with suppress(Refusal):
                    ask_host(control, host.id, EndBackground(if_unused=True))
            raise

    with suppress(HostEnded):  # A background DSH may have been ending.
        return attempt()
    return attempt()


def ask_host(control: Control, host: int, request: Request[AnswerT], session: str | None = None) -> AnswerT:
    """Have one DSH's engine perform `request`. Blocks until it has answered."""
    control.require_writable()
    control.db.follow_replacement()
    requests, started, file = Requests(control.db), time.monotonic(), identity(control.db.path)
    payload = msgspec.json.encode(request)
    number = requests.post(host, session, type(request).__name__, payload, time.time() + CLAIM_SECONDS)
    control.home.bell.write_text(str(number))
    while (outcome := requests.outcome(number)) is None:
        if identity(control.db.path) != file:  # It was damaged, and the engines start again.
            raise Refusal(_("DSH or its engine stopped before it could answer."))
        waited = time.monotonic() - started
        has_ended = waited > PROMPT_SECONDS and all(note.id != host for note in running_hosts(control))
        if has_ended and requests.expire(number):
            raise HostEnded(_("DSH stopped before it could take the request."))
        if (has_ended or waited > CLAIM_SECONDS) and (outcome := requests.outcome(number)):
            break
        if has_ended or waited > CLAIM_SECONDS:
            if requests.expire(number):
                raise Refusal(_("The engine did not take the request. See dshsuite doctor."))
            if not any(note.id == host for note in hosts_with_engine(control)):
                raise Refusal(_("DSH or its engine stopped before it could answer."))
        time.sleep(max(POLL_SECONDS, min(waited / 10, 0.2)))
    if not outcome.done:
        raise Refusal(msgspec.json.decode(outcome.answer))
    answer: AnswerT = msgspec.json.decode(outcome.answer, type=answer_type(type(request)))
    return answer
