"""`tier`."""

from dshsuite.cli.common import HomeOption, SessionOption, control_of, say, scope_of
from dshsuite.control.sessions import short_id
from dshsuite.control.tiers import switch_tier
from dshsuite.features.routing.modes import describe_mode, parse_mode
from dshsuite.i18n import _


def tier(mode: str, /, *, session: SessionOption = None, home: HomeOption = None) -> None:
    """Set a session's mode, or the default for sessions that have none of their own.

    Args:
        mode: auto, strong, cheap, delegated or off.
    """
    control, chosen = control_of(home), parse_mode(mode)
    scope = scope_of(control, session)
    switch_tier(control, scope, chosen)
    subject = _("Session {id}", id=short_id(scope.session)) if scope.session else _("The default")
    say(_("{subject} is now {mode}: {meaning}.", subject=subject, mode=chosen, meaning=describe_mode(chosen)))
