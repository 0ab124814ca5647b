"""Each session's working style in `state.db`, and the settings that override it."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from dshsuite.config.layered import Config
from dshsuite.config.scope import Change, Scope
from dshsuite.errors import Refusal
from dshsuite.features.reasoning.bands import MODES, Band, Family, Pin, Preset, ScalePoint
from dshsuite.features.reasoning.phases import PhaseProgress
from dshsuite.features.reasoning.settings import ReasoningSettings
from dshsuite.i18n import Phrase, _, phrase
from dshsuite.store.database import MAX_SESSIONS, Schema, Tables

BAND_KEY, PRESET_KEY = "reasoning.band", "reasoning.preset"

_STYLE = "SELECT run FROM reasoning_runs WHERE session = ?"
_REQUESTED = "SELECT asked FROM reasoning_runs WHERE session = ?"
_MINIMAL = "SELECT persona FROM reasoning_minimal"


class Persona(Struct, frozen=True):
    """A persona as it was sent. It is stored so that no tier switch or setting alters the system text."""

    band: Band
    model: str
    family: Family | None
    text: str | None
    """None for a model in no family, which keeps DSH's own."""


class SessionStyle(Struct, frozen=True):
    """What the router has decided for one session."""

    preset: Preset
    classified: Band
    evidence: Phrase
    """Why the first message got that band."""
    inherited: Pin
    """The project's or the default pin when the session began."""
    persona: Persona | None = None
    has_called: bool = False
    task: tuple[str, ...] | None = None
    """The terms of the current task."""
    guides: int = 0
    progress: PhaseProgress = PhaseProgress()


class BandChoice(Struct, frozen=True):
    mode: ScalePoint
    by: Literal["user", "model", "settings", "message"]
    reason: Phrase

    @property
    def overridden(self) -> bool:
        return self.by != "message"


def choose_band(style: SessionStyle, pin: Pin | None, requested: ScalePoint | None) -> BandChoice:
    """Return the band in force. `pin` is the session's own setting; `requested` comes from the model."""
    if pin and pin != "auto":
        return BandChoice(MODES[pin], "user", phrase("pinned for this session"))
    if requested:
        return BandChoice(requested, "model", phrase("the model asked for it"))
    if pin is None and style.inherited != "auto":
        return BandChoice(MODES[style.inherited], "settings", phrase("pinned in config.yaml"))
    return BandChoice(MODES[style.classified], "message", style.evidence)


class StyleStore(Tables):
    schema = Schema(
        "reasoning",
        (
            """
            CREATE TABLE reasoning_runs (session TEXT PRIMARY KEY, run BLOB NOT NULL, asked BLOB);
            CREATE TABLE reasoning_minimal (id INTEGER PRIMARY KEY, persona TEXT NOT NULL)
            """,
        ),
        limits={"reasoning_runs": MAX_SESSIONS},
    )

    def of(self, session: str) -> SessionStyle | None:
        return self.db.decoded(SessionStyle, _STYLE, session)

    def save(self, session: str, style: SessionStyle) -> None:
        stored = msgspec.json.encode(style)
        query = "INSERT INTO reasoning_runs VALUES (?, ?, NULL) ON CONFLICT DO UPDATE SET run = excluded.run"
        self.db.write(query, session, stored)
        self.db.expect(stored, _STYLE, session)

    def copy(self, source: str, session: str) -> None:
        style = self.of(source)
        if style and not self.of(session):
            self.save(session, style)
            self.set_requested(session, self.requested(source))

    def requested(self, session: str) -> ScalePoint | None:
        return self.db.decoded(ScalePoint, _REQUESTED, session)

    def set_requested(self, session: str, mode: ScalePoint | None) -> None:
        """Record the mode that the model has requested. A pin by the user, even `auto`, clears it."""
        stored = msgspec.json.encode(mode) if mode else None
        self.db.write("UPDATE reasoning_runs SET asked = ? WHERE session = ?", stored, session)
        self.db.expect(stored, _REQUESTED, session)

    def minimal_persona(self) -> str | None:
        """Return the persona of DSH's minimal preset, as an engine last read it."""
        persona: str | None = self.db.value(_MINIMAL)
        return persona

    def save_minimal_persona(self, persona: str) -> None:
        self.db.write("REPLACE INTO reasoning_minimal VALUES (1, ?)", persona)
        self.db.expect(persona, _MINIMAL)


def session_pin(config: Config[Any], scope: Scope) -> Pin | None:
    """Return the band that is set for the session itself, ignoring project and default settings."""
    is_own = config.source(BAND_KEY, scope) == "session"
    return config.section(ReasoningSettings, scope).band if is_own else None


def set_preset(config: Config[Any], scope: Scope, preset: Preset, *, begun: bool) -> Change:
    if begun:
        raise Refusal(
            _("A session keeps the preset of its first request. Pin a band, or start a new session.")
        )
    return config.set(PRESET_KEY, preset, scope)
