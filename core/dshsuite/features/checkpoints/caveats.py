"""What a list of changes may be missing, or may hold wrongly."""

from collections.abc import Iterator

from msgspec import Struct

from dshsuite.contracts.session import short_id
from dshsuite.features.checkpoints.store import CheckpointStore
from dshsuite.features.checkpoints.tables import CheckpointTables
from dshsuite.features.checkpoints.writers import writers_of
from dshsuite.home import Home
from dshsuite.home.gaps import gaps_of
from dshsuite.i18n import Phrase, phrase


class Caveat(Struct, frozen=True):
    turn: int | None
    """None for one that may concern any turn."""
    text: Phrase
    is_failure: bool = False
    """Changes went unrecorded, or their record is gone."""


def caveats_of(
    home: Home, tables: CheckpointTables, store: CheckpointStore | None, session: str
) -> list[Caveat]:
    caveats = [
        Caveat(turn, phrase("Some changes may not be recorded. {why}", why=reason), True)
        for turn, reason in tables.failures(session)
    ]
    if gaps_of(home, session):
        text = phrase("Changes were not recorded while the session ran without dshsuite's engine.")
        caveats.append(Caveat(None, text, True))
    return caveats + list(_from_store(store, session) if store else ())


def _from_store(store: CheckpointStore, session: str) -> Iterator[Caveat]:
    for turn, kind, subject in store.db.execute(
        "SELECT turn, kind, subject FROM remarks WHERE session = ?", session
    ):
        if kind == "overlap":
            other = short_id(subject)
            yield Caveat(turn, phrase("Session {other} wrote in this folder at the same time.", other=other))
        elif kind == "outside":
            yield Caveat(turn, phrase("{path} is outside what checkpoints cover.", path=subject))
        else:
            yield Caveat(turn, phrase("Older changes were dropped to keep to the size limit."), True)
    for writer in writers_of(store):
        if writer.session == session and writer.path is None:
            yield Caveat(writer.turn, phrase("A command is still running. More changes may follow."))
    if store.unfinished_restore(session):
        yield Caveat(None, phrase("A restore was cut short. Run it again to complete it, or undo it."))
