"""Homes made of fixed data, for a clock that stands at `NOW`."""

import json
import os
from itertools import count
from pathlib import Path

import time_machine

from dshsuite.client import HomeControl
from dshsuite.client.comparing.records import Comparison, TrialRun, Variant, save
from dshsuite.client.install import our_entry
from dshsuite.config.scope import Scope
from dshsuite.contracts.catalog import StoredCatalog
from dshsuite.contracts.checks import CheckResult
from dshsuite.contracts.models import Failure, ModelInfo, Route
from dshsuite.contracts.questions import Decision
from dshsuite.contracts.tasks import NewTask
from dshsuite.features.checks.record import CheckRecord
from dshsuite.features.checks.tables import SessionChecks
from dshsuite.features.graded.store import Runs
from dshsuite.features.guard import history
from dshsuite.features.isolation.making import make_copy
from dshsuite.features.isolation.settings import IsolationSettings
from dshsuite.features.plugins.messages import Running
from dshsuite.features.plugins.package import Package
from dshsuite.features.plugins.store import PluginStore, Proposal
from dshsuite.features.queue.tables import Queued, QueuedTasks
from dshsuite.features.routing.failures import Hop
from dshsuite.features.routing.health import RouteHealth
from dshsuite.features.routing.state import AgentState
from dshsuite.features.routing.status import RoutingStatus, summarise
from dshsuite.features.savings.ledger import Ledger, LedgerEntry
from dshsuite.features.savings.originals import Originals
from dshsuite.features.steering.asks import Ask, Option, Question
from dshsuite.features.steering.tables import OpenAsks
from dshsuite.home.patch import PatchFile
from dshsuite.i18n import phrase
from dshsuite.store.journal import Journal
from dshsuite.store.live import LiveSession, LiveSessions
from dshsuite.weakening.evidence import Flag
from tests.checkpoints.support import Project
from tests.graded import plans
from tests.isolation.support import write
from tests.support import FLASH, PRO
from tests.usage.support import DEEPSEEK, LogWriter, used, utc

NOW = utc("2026-12-09 14:05")
DAY = 86_400
HOST = os.getpid()
SETTINGS = """\
tiers:
  strong: {model: deepseek-v4-pro, effort: max}
  cheap: {model: deepseek-flash, fallback: [{provider: backup, model: b1}]}
prices:
  models: [{provider: backup, input: 0.5, cache_read: 0.02, output: 2}]
"""
CHEAP = Decision("auto", "cheap", Route(DEEPSEEK, FLASH), phrase("everyday work"))
STRONG = Decision("auto", "strong", Route(DEEPSEEK, PRO, "max"), phrase("plan mode"))
FALLEN = Decision("auto", "cheap", Route("backup", "b1"), phrase("everyday work"), fallback_until=NOW + 252)
SKIP = "@pytest.mark.skip"
TEST_RUN = "".join(f"test_upload[{number}] PASSED\n" for number in range(300)) + "test_retry FAILED\n"


def empty(home):
    (home.root / "profiles").mkdir(parents=True)


def busy(home):
    home.prepare()
    home.config_file.write_text(SETTINGS)
    PatchFile(home).put(our_entry(home))
    home.hosts.mkdir()
    note = {"pid": HOST, "profile": "web", "startedAt": 1e11, "enginePid": HOST}
    (home.hosts / f"{HOST}.json").write_text(json.dumps(note))
    control = HomeControl(home)
    models = [(DEEPSEEK, PRO), (DEEPSEEK, FLASH), ("backup", "b1")]
    StoredCatalog(control.db).save(
        "web", [ModelInfo(*each, ("high", "max"), None, 200_000) for each in models]
    )
    with time_machine.travel(NOW - 60, tick=False):
        for add in (_sessions, _question, _outage, _graded_run, _savings, _plugins):
            add(control)


def handed_over(home):
    """A session in a copy that has cheated on its check, with a comparison and a queued task."""
    home.prepare()
    PatchFile(home).put(our_entry(home))
    control = HomeControl(home)
    with time_machine.travel(NOW - 60, tick=False):
        for add in (_isolated_session, _flagged_check, _comparison, _queued_task):
            add(control)


def _isolated_session(control):
    test = "def test_discount():\n    assert discount(200, 10) == 180\n"
    write(
        "shop",
        {"price.py": "def discount(total, percent):\n    return total - percent\n", "test_price.py": test},
    )
    copy = make_copy(control.home, "discount", "shop", IsolationSettings())
    project = Project(Path.cwd(), copy.folder)
    with project.call(session="discount"):
        project.write({"test_price.py": f"{SKIP}\n{test}", "NOTES.md": "The test is flaky.\n"})
    project.store.close()
    log = LogWriter(control.home, "discount", at=NOW - 300, cwd=copy.folder).begin(
        "Fix the price of a discount"
    )
    for number in range(1, 6):
        log.call(used(4_000, 9_000 * number, 700))
    log.end()


def _flagged_check(control):
    flag = Flag("skip", phrase("a test is skipped, or expected to fail"), "test_price.py", (f"+{SKIP}",))
    result = CheckResult(command="pytest -q", outcome="passed", exit_code=0, output="1 skipped")
    record = CheckRecord("pytest -q", outcome="flagged", result=result, flags=(flag,))
    SessionChecks(control.db).save("discount", record)


def _comparison(control):
    variants = [Variant(f"tiers.mode={mode}", {"tiers.mode": mode}) for mode in ("cheap", "strong")]
    results = [("solved", 0.04, 95), ("solved", 0.31, 140), ("flagged", 0.05, 120), ("solved", 0.27, 131)]
    runs = [
        TrialRun(f"run-{at}", variants[at % 2].name, outcome, cost=cost, seconds=seconds, requests=12)
        for at, (outcome, cost, seconds) in enumerate(results)
    ]
    comparison = Comparison(
        "c1", "Speed up the cart", "/proj/shop", "pytest -q", 2, "USD", 1, NOW, variants, runs
    )
    save(control.home, comparison)


def _queued_task(control):
    """It has failed, as the panel would start a DSH for one that waits."""
    queue = QueuedTasks(control.db)
    queue.add(
        Queued("later", NewTask("Update the dependencies", "/proj/api", isolate=True), NOW - 90, NOW - 900)
    )
    queue.note_failure("later", "/proj/api is not a folder.")


def _sessions(control):
    starts = count(NOW - 400, -7)

    def session(id, title, project, decision, calls, at=None, **header):
        log = LogWriter(control.home, id, at=at or next(starts), cwd=f"/proj/{project}", **header)
        log.begin(title).event("request/context", contextWindow=200_000)
        for number in range(1, calls + 1):
            log.at += 20
            log.call(used(4_000, 9_000 * number, 700), decision.route.model, decision.route.provider)
        if at is None:
            root = header.get("parentSession", id)
            stamp = control.config.stamp(Scope(f"/proj/{project}", root))
            LiveSessions(control.db).save(LiveSession(id, HOST, root, f"/proj/{project}", stamp))
            RoutingStatus(control.db).save(id, decision)
            Journal(control.db).record(id, "route", summarise(decision))
        return log

    billing = session("billing", "Migrate billing schema", "shop", STRONG, 14)
    billing.event("tool/call", callId="c1", name="bash", arguments='{"command": "pytest -v"}')
    result = {"source": {"callId": "c1"}, "content": [{"type": "text", "text": TEST_RUN}]}
    billing.event("tool/result", message=result)
    billing.event("todo/write", todos=[{"content": "Backfill refunds", "status": "in_progress"}]).flush()
    session("upload", "Fix flaky upload test", "api", FALLEN, 9)
    session("search", "search call sites", "api", CHEAP, 2, parentSession="upload", origin="subagent")
    RoutingStatus(control.db).save_state("search", AgentState(used=CHEAP))
    session("notes", "整理发布说明 [b]v2[/]", "docs", CHEAP, 4).end()
    session("keys", "Rotate the keys", "ops", CHEAP, 1).end(
        "error", error={"code": "AUTH", "message": "No key"}
    )
    for days, calls in ((1, 12), (2, 5), (5, 16), (9, 8)):
        session(
            f"old-{days}", f"Review pull request {40 - days}", "shop", STRONG, calls, NOW - days * DAY
        ).end()


def _question(control):
    options = (Option("Keep them", "As negative invoices"), Option("Move them", "To a table of their own"))
    ask = Ask("a1", "question", (Question("q1", "What becomes of refunds?", options=options),))
    OpenAsks(control.db).add("billing", ask)
    LiveSessions(control.db).set_need("billing", "ask", ask.summary)


def _outage(control):
    hop, journal = Hop(CHEAP.route, Failure("SERVER", "Overloaded", 503)), Journal(control.db)
    RouteHealth(control.db).note(hop, NOW - 48)
    RouteHealth(control.db).cool("upload", hop, 300, NOW - 48)
    text = phrase("{model} failed ({failure}) → {fallback}", model=FLASH, failure=503, fallback="backup/b1")
    journal.record("upload", "fallback", text, "warning")
    history.record(journal, "billing", "git/force-push", "git push -f", history.Ruling(False, "rule"))


def _graded_run(control):
    schema = plans.group("Schema", plans.item("Invoice table"))
    backfill = plans.group("Backfill", plans.item("Old invoices", check="pytest -q"), plans.item("Refunds"))
    Runs(control.db).add("billing", "/proj/shop", plans.advanced(plans.approved(schema, backfill), 2), NOW)


def _savings(control):
    ledger, paid = Ledger(control.db), {"session": "billing", "provider": DEEPSEEK, "model": PRO}
    ledger.book(LedgerEntry(at=NOW - 300, technique="schema", subject="routing", after=700, **paid))
    read = {"tool": "read", "subject": "models.py", "before": 2_400, "after": 260}
    ledger.book(LedgerEntry(at=NOW - 200, technique="changes", **read, **paid))
    run = {"tool": "bash", "subject": "pytest -v", "before": 3_100, "after": 20}
    originals, shortened = Originals(control.db, control.home), "[300 passed]\ntest_retry FAILED\n"
    ledger.book(
        LedgerEntry(at=NOW - 100, technique="noise", **run, **paid),
        lambda entry: originals.add(entry, "billing", len(TEST_RUN), TEST_RUN, shortened, None),
    )
    ledger.advance("billing", 14, NOW - 100, 21_000)


def _plugins(control):
    store = PluginStore(control.db)
    store.accept("web", Package("greeter", "/proj/greeter", {}), by_user=True)
    store.set_running(HOST, [Running("greeter", "", "index.js", "active", {"greet": 152}, False)])
    change = "--- a/tool.js\n+++ b/tool.js\n@@ -1 +1 @@\n-return 'Hello';\n+return 'Good day';"
    store.propose(
        Proposal("p1", "notes", HOST, phrase("reload the plugin {name}", name="greeter"), change, NOW)
    )
