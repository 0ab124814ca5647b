"""The times at which DSH went on without the engine, as the adapter records them."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from dshsuite.home import Home
from dshsuite.home.files import read_json
from dshsuite.home.paths import adapter_file

_WHOLE_HOST = "-"


class Gap(Struct, frozen=True):
    pid: int
    profile: str
    since: float
    until: float
    """The last time that DSH is known to have run without the engine."""
    reason: str
    session: str | None = None
    """None for a gap of the process as a whole."""


def gaps_of(home: Home, session: str) -> list[Gap]:
    return _read(adapter_file(home.gaps, session))


def gaps_since(home: Home, moment: float) -> list[Gap]:
    """Return the gaps of all sessions and hosts that lasted until `moment` or later, the latest first."""
    gaps: list[Gap] = []
    for path in home.gaps.glob("*.json"):
        with suppress(OSError):
            if path.stat().st_mtime >= moment:
                gaps += (gap for gap in _read(path) if gap.until >= moment)
    return sorted(gaps, key=lambda gap: gap.until, reverse=True)


def _read(path: Path) -> list[Gap]:
    gaps = read_json(path, list[Gap]) or []
    session = None if path.stem == _WHOLE_HOST else unquote(path.stem)
    return [msgspec.structs.replace(gap, session=session) for gap in gaps]
