"""Where one feature meets another, in the real DSH."""

from dshsuite.client import HomeControl
from dshsuite.client.alerts import AlertWatch
from dshsuite.client.sessions import list_sessions
from dshsuite.demo.script import Fail, Hang, bash, call
from dshsuite.demo.web import WebDsh
from dshsuite.features.savings.ledger import Ledger
from dshsuite.store.side_calls import SideCalls
from tests.graded.plans import audit, check_in, group, in_review, item, order, planning_lines
from tests.plugins.samples import use, write_probe
from tests.savings.support import source
from tests.support import FLASH, PRO, eventually, faults_of

APP = {"app.py": "\n".join(source()) + "\n"}
READ = call("read", file_path="app.py")
LOOK = call("glob", pattern="*")
PASS = call("structured_output", verdict="pass", issues=[])


def test_a_plan_is_made_on_strong_and_its_check_is_judged_by_the_guard(web, cli, tmp_path):
    cli("config", "set", "graded.nudges", 0)
    (kept := tmp_path / "build").mkdir()
    session = in_review(web, group("Texts", item("English", check="rm -rf build$UNSET")), cwd=tmp_path)
    order(web, session, "approve", check_in("English"))

    requests = web.sandbox.model.of(session)
    assert [request.model for request in requests] == [PRO] * 6 + [FLASH] * 2
    assert "delete/recursive" in requests[-1].results[-1]
    assert kept.exists()
    assert audit(web, session).progress == (0, 1)


def test_the_reviewer_sees_in_full_what_the_builder_sees_shortened(web, cli, tmp_path):
    model = web.sandbox.model
    cli("config", "set", "graded.nudges", 0)
    cli("config", "set", "savings.level", "max")
    folder = web.sandbox.workspace(tmp_path.name, APP)
    session = in_review(web, group("Texts", item("English", verify="redteam")), cwd=folder)
    model.script(READ, LOOK, READ, PASS, when="builder's claim")
    order(web, session, "approve", READ, LOOK, READ, check_in("English"))

    review = [request for request in model.requests if request.session != session][-1]
    assert source()[20] not in model.of(session)[-1].results[-2]
    assert [f"21: {source()[20]}" in result for result in review.results[::2]] == [True, True]
    assert review.model == PRO


def test_a_changed_persona_is_booked_with_the_cache_that_was_lost(web):
    ledger, session = Ledger(HomeControl(web.sandbox.home).db), web.create()
    web.command(session, "/tier strong")  # Pro loses its cache with a new persona, and flash does not.
    web.command(session, "/reasoning standard")
    web.sandbox.model.script(LOOK, session=session)
    web.run(session, "Fix the crash in the parser")
    web.command(session, "/reasoning react")
    web.run(session, "Go on")

    *_, before, after = web.sandbox.model.of(session)
    assert before.system != after.system
    assert set(before.tools) == set(after.tools)
    lost = eventually(lambda: ledger.latest(1, session=session, technique="cache", subject="persona"), 10)
    assert lost[0].rebilled > 1_000


def test_an_outage_alerts_and_a_session_that_used_every_feature_reopens_in_stock_dsh(
    sandbox, model, control, cli, tmp_path
):
    sandbox.install()
    sandbox.add_backup_provider()
    control.config.set("tiers.cheap.fallback", [{"provider": "backup", "model": "b1"}])
    control.config.set("graded.nudges", 0)
    watch = AlertWatch(control)

    def alerts():
        control.index.sweep()
        return [alert.text for alert in watch.new_alerts(list_sessions(control)) if alert.kind == "fallback"]

    with WebDsh(sandbox) as web:
        assert cli("plugins", "inject", write_probe(tmp_path / "probe")).status == 0
        session = web.create(sandbox.workspace(files=APP))
        for line in ("/reasoning standard", "/dev on", "/budget 1000 pause"):
            assert web.command(session, line)["kind"] == "success"
        plan = group("Texts", item("English", check="true", verify="redteam"))
        order(web, session, "Write the greeting", READ, *planning_lines(plan))
        model.script(PASS, when="builder's claim")
        order(web, session, "approve", READ, bash("rm -rf build$UNSET"), check_in("English"))
        assert audit(web, session).progress == (1, 1)
        assert use(web, session=session) == "one"
        assert alerts() == []
        model.outages[FLASH] = Fail(401)
        web.run(session, "Go on")
        assert model.requests[-1].model == "b1"
        assert "b1" in eventually(alerts)[0]
    assert faults_of(sandbox.home) == []

    assert cli("uninstall").status == 0
    model.reset()
    with WebDsh(sandbox) as stock:
        stock.run(session, "Still there?")
    (request,) = model.requests
    assert "Write the greeting" in request.user_text
    assert "mark_task" not in request.tools


def test_a_consultation_that_is_cut_is_unmetered(web, cli):
    model, session = web.sandbox.model, web.create()
    model.script(Hang(), when="Which lock?")
    model.script(call("tier_advisor", question="Which lock?"), session=session)
    web.prompt(session, "Ask for advice")
    eventually(lambda: len(model.requests) == 2)
    web.cancel(session)

    calls = SideCalls(HomeControl(web.sandbox.home).db)
    (cut,) = eventually(lambda: [each for _number, each in calls.after(0) if each.session == session])
    assert not cut.is_metered
    (row,) = (
        row for row in cli("usage", "--by", "session", "--json").json["rows"] if session in row.values()
    )
    assert row["unmetered"] >= 1
