"""Which changes call for the user."""

import time

from msgspec.structs import replace

from dshsuite.client import HomeControl
from dshsuite.client.alerts import AlertWatch
from dshsuite.client.sessions import list_sessions
from dshsuite.config.scope import Scope
from dshsuite.demo.script import Fail, call
from dshsuite.i18n import phrase
from dshsuite.store.journal import Journal
from tests.support import eventually


def test_subagents_stops_and_muted_kinds_raise_no_alert(web):
    model, control, session = web.sandbox.model, HomeControl(web.sandbox.home), web.create()
    model.script(Fail(400), when="Look around")
    model.script(call("subagent", description="look", prompt="Look around"), session=session)
    web.run(session, "Delegate")

    def family():
        control.index.sweep()
        members = [each for each in list_sessions(control) if each.scope.session == session]
        return members if [each.state for each in members] == ["idle", "failed"] else None

    root, child = eventually(family)
    watch = AlertWatch(control)

    def kinds(*sessions):
        return [alert.kind for alert in watch.new_alerts(sessions)]

    def ended(one, ending):
        return replace(one, turn_ended_at=time.time() + 1, turn_ending=ending)

    assert kinds(root, replace(child, state="working")) == []
    Journal(control.db).record(child.id, "fallback", phrase("fell back"), "warning")
    assert kinds(root, ended(child, "error")) == []
    assert kinds(ended(root, "aborted")) == []
    assert kinds(ended(root, "completed"), replace(child, state="working")) == []
    assert kinds(ended(root, "completed"), child) == ["finished"]
    for ending, unread, expected in (
        ("interrupted", None, []),
        ("max-tokens", "news", ["failed"]),
        ("completed", "question", ["waiting"]),
    ):
        assert kinds(root) == []
        assert kinds(replace(ended(root, ending), unread=unread)) == expected
    assert kinds(replace(root, state="working")) == []
    assert kinds(replace(root, state="crashed")) == ["failed"]
    control.config.set("alerts.finished", False, Scope(session=session))
    assert kinds(ended(root, "completed")) == []
