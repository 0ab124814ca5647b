"""The verb `tier`."""

from typing import Annotated

from cyclopts import Parameter

from dshsuite.cli.common import HomeOption, SessionOption, control_of, say, scope_of
from dshsuite.client.sessions import list_sessions
from dshsuite.contracts.session import short_id
from dshsuite.features.routing.api import MODES, describe_mode, switch_tier
from dshsuite.features.routing.api.chains import parse_choice
from dshsuite.features.routing.api.quotes import price_of_switch
from dshsuite.i18n import _


def tier(
    mode: Annotated[str, Parameter(help=_("auto, strong, cheap, delegated or off."))],
    /,
    *,
    session: Annotated[
        SessionOption, Parameter(help=_("A session's id or its start. Without it, set the default."))
    ] = None,
    home: HomeOption = None,
) -> None:
    control, chosen = control_of(home), parse_choice(mode, MODES)
    scope = scope_of(control, session)
    control.index.sweep()
    price = price_of_switch(control, list_sessions(control, priced=False), scope, chosen)
    switch_tier(control, scope, chosen)
    subject = _("Session {id}", id=short_id(scope.session)) if scope.session else _("The default")
    say(_("{subject} is now {mode}: {meaning}.", subject=subject, mode=chosen, meaning=describe_mode(chosen)))
    if price:
        say(price)
