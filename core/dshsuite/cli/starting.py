"""The `new`, `wait` and `host` commands."""

import time
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from dshsuite.cli.common import (
    Flag,
    HomeOption,
    JsonOption,
    SessionArgument,
    control_of,
    message_in,
    print_json,
    say,
)
from dshsuite.client.starting import start_session
from dshsuite.contracts.tasks import NewTask
from dshsuite.errors import UsageError
from dshsuite.i18n import _, ngettext


def new(
    task: Annotated[
        str,
        Parameter(allow_leading_hyphen=True, help=_("What to do, in quotes. With -, it is read from stdin.")),
    ],
    /,
    *,
    cwd: Annotated[
        Path | None, Parameter(metavar="DIR", help=_("The folder to work in. Defaults to the current one."))
    ] = None,
    tier: Annotated[
        str | None, Parameter(metavar="MODE", help=_("auto, strong, cheap, delegated or off."))
    ] = None,
    graded: Annotated[Flag, Parameter(help=_("Plan first, and check each item of the plan."))] = False,
    check: Annotated[
        str | None, Parameter(metavar="CMD", help=_("A command that must pass before the work is done."))
    ] = None,
    budget: Annotated[
        float | None, Parameter(metavar="N", help=_("The most that the session may cost."))
    ] = None,
    isolate: Annotated[Flag, Parameter(help=_("Work in a copy of the project."))] = False,
    at: Annotated[
        str | None,
        Parameter(metavar="TIME", help=_("Queue it for off-peak, now, 23:30, +2h or 2027-01-31 23:30.")),
    ] = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    wanted = NewTask(message_in(task), str(cwd or Path.cwd()), tier, graded, budget, check, isolate)
    if at is None:
        session = start_session(control_of(home), wanted)
    else:
        from dshsuite.client.queueing import enqueue
        from dshsuite.features.queue.api import parse_start

        session = enqueue(control_of(home), wanted, parse_start(at, time.time()))
    if json:
        print_json({"id": session})
    else:
        say(session)


def wait(
    session: SessionArgument,
    /,
    *,
    timeout: Annotated[
        float | None, Parameter(metavar="S", help=_("Give up after this many seconds, with status 1."))
    ] = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> int:
    from dshsuite.client.sessions import find_session
    from dshsuite.client.waiting import trouble_of, wait_for
    from dshsuite.features.queue.api import find_queued

    if timeout is not None and not timeout >= 0:
        raise UsageError(_("--timeout is a number of seconds, from 0 up."))
    control = control_of(home)
    wanted = (find_queued(control, session) or find_session(control, session)).id
    found = wait_for(control, wanted, timeout)
    trouble = trouble_of(control, found)
    if json:
        print_json({"id": wanted, "state": found.state, "ok": trouble is None, "reason": trouble})
    else:
        say(trouble or _("finished"))
    return int(trouble is not None)


def host(
    action: Annotated[
        Literal["stop"] | None, Parameter(help=_("stop ends it, and with it the turns that it runs."))
    ] = None,
    /,
    *,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    from dshsuite.client.background import background_status, stop_background

    control = control_of(home)
    was_stopped = action == "stop" and stop_background(control)
    status = background_status(control)
    if json:
        print_json(status)
    elif status.running:
        say(
            ngettext(
                "The background DSH runs as process {pid}, with {count} session.",
                "The background DSH runs as process {pid}, with {count} sessions.",
                len(status.sessions),
                pid=status.pid,
            )
        )
    else:
        say(_("The background DSH has ended.") if was_stopped else _("No background DSH is running."))
    if action and status.queued and not json:
        say(_("The queue goes on with the next panel, web DSH or dshsuite queue."))
