"""What the panel and the CLI may read of a session's reasoning band, and change about it."""

from dshsuite.config.scope import Change, Scope
from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_session
from dshsuite.contracts.requests import Send
from dshsuite.contracts.session import Session
from dshsuite.features.reasoning.bands import PINS, PRESETS, Band, Pin, Preset, describe_pin, parse_preset
from dshsuite.features.reasoning.preview import preview
from dshsuite.features.reasoning.settings import ReasoningSettings
from dshsuite.features.reasoning.status import ReasoningStatus, status_of
from dshsuite.features.reasoning.store import BAND_KEY, StyleStore, set_preset

__all__ = ["PINS", "PRESETS", "Band", "Pin", "ReasoningStatus", "describe_pin", "parse_preset", "preview"]


def session_status(control: Control, session: Session) -> ReasoningStatus:
    return status_of(
        control.config, StyleStore(control.db), session.scope, begun=_has_begun(control, session)
    )


def configured_preset(control: Control, scope: Scope) -> Preset:
    return control.config.section(ReasoningSettings, scope).preset


def pin_session(control: Control, session: Session, pin: Pin) -> Change:
    control.require_writable()
    change = control.config.set(BAND_KEY, pin, session.scope)
    StyleStore(control.db).set_requested(session.root, None)
    return change


def set_session_preset(control: Control, session: Session, preset: Preset) -> Change:
    control.require_writable()
    return set_preset(control.config, session.scope, preset, begun=_has_begun(control, session))


def unlock_tools(control: Control, session: Session) -> str:
    """Take a session of the phased preset to its last phase."""
    return ask_session(control, session.id, Send("/reasoning unlock"))


def _has_begun(control: Control, session: Session) -> bool:
    return bool(session.model or session.parent or StyleStore(control.db).of(session.id))
