"""The `sessions` and `send` commands."""

from typing import Annotated

from cyclopts import Parameter

from dshsuite.cli.common import (
    HomeOption,
    JsonOption,
    SessionArgument,
    control_of,
    message_in,
    print_json,
    print_table,
    say,
    warn,
)
from dshsuite.cli.usage import read_logs
from dshsuite.client.sessions import find_session, list_sessions
from dshsuite.contracts.hosts import ask_session
from dshsuite.contracts.requests import Send
from dshsuite.contracts.session import Session, project_of, short_id, state_label
from dshsuite.i18n import _
from dshsuite.pricing.money import format_cost
from dshsuite.text import one_line, short_count

_PUBLIC_FIELDS = (
    *("id", "title", "cwd", "parent", "state", "model", "tier", "tokens", "cost"),
    *("unpriced", "currency", "context_tokens", "context_window", "created_at", "updated_at", "held_until"),
)


def sessions(*, json: JsonOption = False, home: HomeOption = None) -> None:
    control = control_of(home)
    read_logs(control)
    found = list_sessions(control)
    if json:
        print_json([_as_json(session) for session in found])
    elif found:
        headings = (_("id"), _("state"), _("check"), _("project"), _("tier"), _("model"), _("tokens"))
        print_table((*headings, _("cost"), _("title")), map(_as_row, found), right={6, 7})
    else:
        warn(_("No sessions in {path}.", path=control.home.session_logs))


def send(
    session: SessionArgument,
    text: Annotated[
        str,
        Parameter(
            allow_leading_hyphen=True,
            help=_("In quotes: a message, or a command such as /tier strong. With -, it is read from stdin."),
        ),
    ],
    /,
    *,
    home: HomeOption = None,
) -> None:
    control = control_of(home)
    say(ask_session(control, find_session(control, session).id, Send(message_in(text))))


def _as_json(session: Session) -> dict[str, object]:
    remark = str(session.remark) if session.remark else None
    check = session.shown_check
    return {name: getattr(session, name) for name in _PUBLIC_FIELDS} | {
        "remark": remark,
        "cwd": session.copy_of or session.cwd,
        "copy": session.cwd if session.copy_of else None,
        "check": check and check.outcome,
        "check_phase": check and check.phase,
        "check_text": check and str(check.text),
    }


def _as_row(session: Session) -> tuple[str, ...]:
    return (
        short_id(session.id),
        _("held") if session.held_until else state_label(session.state),
        session.shown_check.word if session.shown_check else "-",
        one_line(project_of(session), 24),
        _(session.tier or "-"),
        session.model or "-",
        short_count(session.tokens),
        format_cost(session.cost, session.unpriced, session.currency),
        "  " * session.depth + one_line(session.title or str(session.remark or ""), 60),
    )
