"""A home that version 0.1.0 wrote opens whole.

That version's own code made `released_home`, in the real DSH with a scripted model. Its sessions are named
after what they hold: graded, routed, saving, styled, limited, fallen and unfinished. DSH's logs are left out.
"""

import json
from pathlib import Path

import pytest
import yaml

from dshsuite.config.scope import Scope
from dshsuite.demo.script import call
from dshsuite.demo.web import WebDsh
from dshsuite.features.budgets.tables import BudgetAccounts
from dshsuite.features.graded.api import stored_audit
from dshsuite.features.graded.run_files import RunFiles
from dshsuite.features.plugins.store import PluginStore
from dshsuite.features.reasoning.store import StyleStore
from dshsuite.features.routing.health import RouteHealth
from dshsuite.features.routing.status import RoutingStatus
from dshsuite.features.savings.carry.states import CarriedStates
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.originals import Originals
from dshsuite.store.database import connect
from dshsuite.store.journal import Journal
from dshsuite.store.side_calls import SideCalls
from tests.graded.plans import PURPOSE, check_in
from tests.support import PRO, faults_of

FIXTURE = Path(__file__).with_name("released_home")
RECORDED_ROOT = "/home/user/old"
RECORDED_AT = 1_798_905_855
SESSIONS = ("graded", "routed", "saving", "styled", "limited", "fallen", "unfinished")
PASSING_TABLES = {"versions", "sqlite_sequence", "catalog", "live_sessions", "needs", "requests", "cooldowns"}
PASSING_TABLES |= {"plugin_hosts", "plugins"}
"""An engine rewrites these as it starts."""


@pytest.fixture(autouse=True)
def files(sandbox):
    """Unpack the home, and return the text of each file by path."""

    def moved(text):
        return text.replace(RECORDED_ROOT, sandbox.folder.as_posix())

    recorded = yaml.safe_load((FIXTURE / "files.yaml").read_bytes())
    texts = {sandbox.folder / name: moved(text) for name, text in recorded.items()}
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
    with connect(sandbox.home.state_file) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript(f"BEGIN; {moved((FIXTURE / 'state.sql').read_text('utf-8'))} COMMIT")
    return texts


def rows_in(home, columns=None):
    """The rows of each lasting table, and the columns that were read."""
    with connect(home.state_file) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        columns = columns or {
            table: ", ".join(f'"{row[1]}"' for row in db.execute(f"PRAGMA table_info({table})"))
            for table in tables - PASSING_TABLES
        }
        return {table: set(db.execute(f"SELECT {columns[table]} FROM {table}")) for table in columns}, columns


def test_every_layer_of_the_settings_is_in_force(sandbox, control):
    config = control.config
    assert [problem for each in SESSIONS for problem in config.problems(Scope(session=each))] == []
    assert config.get("tiers.strong.fallback") == [{"provider": "backup", "model": "b1", "effort": "low"}]
    assert config.get("subagents.routes")[0]["tier"] == "strong"
    assert config.get("savings.rules")[0]["id"] == "outline"
    assert config.get("guard.allow_paths", Scope(str(sandbox.workspace()))) == ["build"]
    assert config.get("tiers.mode", Scope(session="routed")) == "strong"
    assert config.get("tiers.cheap.model", Scope(session="fallen")) == "deepseek-flash-preview"


def test_every_key_that_was_valid_still_loads(control):
    text = (FIXTURE / "every_setting.json").read_text("utf-8")
    control.home.config_file.write_text(text, encoding="utf-8")
    assert control.config.problems() == []
    assert control.config.get("ui") == json.loads(text)["ui"]


def test_every_feature_reads_what_it_stored(sandbox, control, cli):
    db, home = control.db, control.home
    assert len([str(entry.text) for entry in Journal(db).since(0)]) == 28

    routing, health = RoutingStatus(db), RouteHealth(db)
    assert routing.of("routed").route.model == PRO
    assert all(routing.state_of(session).used == routing.of(session) for session in SESSIONS)
    assert list(health.last_failures()) == [("deepseek-official", "deepseek-flash-preview")]
    assert len(health.cooling("fallen", RECORDED_AT)) == 1

    audit = stored_audit(control, "graded")
    assert (audit.progress, audit.run.star.purpose) == ((1, 2), PURPOSE)
    assert audit.checks[0].result.outcome == "passed"
    assert RunFiles(home).of("graded").run == audit.run

    entries = Ledger(db).latest(100)
    assert len(entries) == 76
    originals = [Originals(db, home).texts(entry.id) for entry in entries]
    assert any(
        "test_60 PASSED" in before and "test_30" not in after for before, after in filter(None, originals)
    )
    assert cli("savings", "--json").json["by_kind"]["dedupe"]["entries"] == 1

    carried = CarriedStates(db).of("unfinished")
    assert (carried.asked, carried.interrupted) == (["Move billing to the new schema."], True)
    assert [(side.purpose, side.input) for _number, side in SideCalls(db).after(0)] == [("advice", 162)]
    assert [breach.action for breach in BudgetAccounts(db).of("limited").breaches.values()] == ["alert"]
    assert StyleStore(db).of("styled").preset == "phased"
    assert [plugin.name for plugin in PluginStore(db).plugins()] == ["probe"]
    assert "lib/word.js" in PluginStore(db).code("web", "probe").files


@pytest.mark.posix("The home was recorded with POSIX paths.")
def test_an_engine_keeps_all_of_it_and_the_graded_run_goes_on(sandbox, model, control, files):
    before, columns = rows_in(sandbox.home)
    sandbox.install()
    sandbox.add_backup_provider()
    with WebDsh(sandbox) as web:
        successor = web.create(sandbox.workspace("billing"))
        # 0.1.0 did not record which providers saw the text, so the user names them.
        web.command(successor, "/carry deepseek-official backup")
        web.run(successor, "Continue")
        assert "Move billing to the new schema." in model.requests[-1].user_text
        after, _columns = rows_in(sandbox.home, columns)
        lost = {table: rows - after[table] for table, rows in before.items() if table != "originals_size"}
        assert {table: rows for table, rows in lost.items() if rows} == {}
        lasting = {
            path: text for path, text in files.items() if not {"cache", "plugins", "reach"} & {*path.parts}
        }
        assert {path: path.read_text("utf-8") for path in lasting} == lasting

        for session in ("graded", "routed"):
            web.rpc("session/create", request={"cwd": str(sandbox.workspace()), "sessionId": session})
        model.script(check_in("French"), session="graded")
        web.run("graded", "Go on")
        model.script(call("probe"), session="routed")
        web.run("routed", "Try the plugin")

    assert stored_audit(control, "graded").progress == (2, 2)
    assert (model.of("routed")[-1].model, model.of("routed")[-1].results) == (PRO, ["one"])
    assert faults_of(sandbox.home) == []
