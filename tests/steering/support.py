"""What the tests of steering and budgets share."""

import psutil

from dshsuite.client import HomeControl
from dshsuite.demo.script import call
from dshsuite.features.steering.tables import OpenAsks
from dshsuite.home.hosts import read_notes
from dshsuite.store.live import LiveSessions
from tests.support import eventually

BY_THE_TOKEN = "prices: {models: [{provider: deepseek-official, input: 0, output: 1000000}]}\n"
"""A dollar for each token of output, so that totals can be read off the model's bill."""

DATABASE = {
    "id": "db",
    "question": "Which database?",
    "options": [{"label": "Postgres"}, {"label": "SQLite", "description": "One file"}],
}


def escalating_write(name):
    """A harmless call that needs approval under `workspace-write`."""
    escalation = {"sandbox_permissions": "danger-full-access", "justification": "a test"}
    return call("write", file_path=f"{name}.txt", content="hello", **escalation)


def asks_of(home, session):
    return OpenAsks(HomeControl(home).db).of(session)


def need_of(home, session):
    need = LiveSessions(HomeControl(home).db).needs().get(session)
    return need and str(need)


def kill_engine(home):
    """Kill the engine of the home's only DSH, and wait for the next."""
    (before,) = read_notes(home)
    psutil.Process(before.engine_pid).kill()
    eventually(lambda: read_notes(home)[0].engine_pid not in (None, before.engine_pid))


def glob(pattern):
    return call("glob", pattern=pattern)
