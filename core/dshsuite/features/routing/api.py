"""Switching tiers from outside DSH."""

from typing import TYPE_CHECKING

from dshsuite.config.scope import Scope
from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.contracts.control import Control
from dshsuite.contracts.session import Session
from dshsuite.features.routing.modes import Mode, set_mode

if TYPE_CHECKING:
    from dshsuite.config.layered import Change


def switch_tier(control: Control, scope: Scope, mode: Mode) -> "Change":
    control.require_writable()
    return set_mode(control.config, scope, mode, StoredCatalog(control.db).models())


def is_pending(control: Control, session: Session) -> bool:
    """Whether settings were saved that the session's engine has not yet acknowledged."""
    return session.live is not None and session.live.stamp != control.config.stamp(session.scope)
