"""Finds the closed web sessions that an uninstall would leave on a model that routing chose."""

import sqlite3
from contextlib import suppress
from urllib.parse import unquote

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.client.sessions import list_sessions
from dshsuite.contracts.session import Session
from dshsuite.errors import Refusal
from dshsuite.home.files import read_json
from dshsuite.logs.follow import logs_by_session


class _Route(Struct):
    model: str


class _Origin(Struct, rename="camel"):
    route: _Route
    kind: str
    handed_back_at: float | None = None


def sessions_left_rerouted(control: HomeControl) -> list[Session]:
    """Return those sessions, newest first. Unreadable files are skipped, so that the uninstall goes on."""
    own_models = _own_models(control)
    with suppress(Refusal, OSError, sqlite3.Error):
        if own_models:
            control.index.sweep()
            closed = (each for each in list_sessions(control, priced=False) if not each.live)
            logs = logs_by_session(control.index.logs)
            rerouted = (
                each
                for each in closed
                if each.id in own_models and logs[each.id].summary.header_model != own_models[each.id]
            )
            return sorted(rerouted, key=lambda session: session.updated_at, reverse=True)
    return []


def _own_models(control: HomeControl) -> dict[str, str]:
    """Return the own model of each session that the adapter has rerouted and not handed back."""
    models = {}
    for path in control.home.origins.glob("*.json"):
        origin = read_json(path, _Origin)
        if origin and origin.kind in ("default", "pick") and origin.handed_back_at is None:
            models[unquote(path.stem)] = origin.route.model
    return models
