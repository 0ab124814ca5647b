import pytest
import yaml

from dshsuite.client import HomeControl
from dshsuite.features.routing.health import RouteHealth
from dshsuite.store.journal import Journal
from tests.support import write_settings


class Rig:
    """A web profile, with the few things that routing's tests do to it."""

    def __init__(self, dsh):
        self.dsh = dsh
        self.model = dsh.sandbox.model
        self.control = HomeControl(dsh.sandbox.home)
        self.health = RouteHealth(self.control.db)

    def configure(self, **sections):
        write_settings(self.control.home, yaml.safe_dump(sections))

    def turn(self, session, *lines, text="Do the work"):
        """Run a turn, and return the models of all requests that it made."""
        before = len(self.model.requests)
        self.model.script(*lines, session=session)
        self.dsh.run(session, text)
        return [request.model for request in list(self.model.requests)[before:]]

    def command(self, session, line, kind="success"):
        result = self.dsh.command(session, line)
        assert result["kind"] == kind, result["text"]
        return result["text"]

    def results(self, session):
        return self.model.of(session)[-1].results

    def events(self, session, kind):
        entries = Journal(self.control.db).of_session(session)
        return [str(entry.text) for entry in reversed(entries) if entry.kind == kind]

    def heal(self):
        self.control.db.execute("DELETE FROM cooldowns")
        self.control.db.execute("DELETE FROM route_failures")


@pytest.fixture
def rig_of():
    return Rig


@pytest.fixture
def rig(web):
    """Cooldowns hold for all sessions, so none is left to the next test."""
    rig = Rig(web)
    rig.heal()
    yield rig
    rig.heal()
