"""Says when the dispatcher is needed: the process that starts queued tasks and resumes stranded sessions."""

from dshsuite.features.queue.tables import BackgroundSessions, QueuedTasks, Stranded
from dshsuite.home import Home
from dshsuite.home.hosts import read_notes
from dshsuite.home.locks import is_held
from dshsuite.store.database import Database

DISPATCHER = "dshsuite.background.dispatcher"


def stranded_sessions(home: Home, db: Database) -> list[Stranded]:
    sessions = BackgroundSessions(db)
    hosts = sessions.hosts()  # Before the notes, or a DSH that is just starting could seem to have ended.
    if not hosts:
        return []
    return sessions.stranded(hosts - {note.id for note in read_notes(home) if note.is_running})


def has_work(home: Home, db: Database) -> bool:
    return bool({"waiting", "starting"} & QueuedTasks(db).counts().keys() or stranded_sessions(home, db))


def needs_dispatcher(home: Home, db: Database) -> bool:
    return has_work(home, db) and not is_held(home.background / "dispatcher.lock")
