"""The oldest DSH that we support: another wire, another log format, and fewer services."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dshsuite.client import HomeControl
from dshsuite.contracts.hosts import live_sessions
from dshsuite.demo.model import ScriptedModel
from dshsuite.demo.sandbox import Sandbox
from dshsuite.demo.script import Fail, Hang, KeepAlive, Say, bash, call, think
from dshsuite.features.checks.offers import READING_TOOLS
from dshsuite.features.graded.api import stored_audit
from dshsuite.home import entry
from tests.graded import plans
from tests.savings.support import source
from tests.support import FLASH, PRO, eventually, faults_of, open_panel, sdk_host, write_settings

RUNTIME = Path(sys.prefix, "oldest-dsh", "deepseek_harness_runtime", "runtime")
DSH = next((path for path in RUNTIME.glob("*-runtime-*") if path.stem.endswith(("x64", "arm64"))), None)

pytestmark = pytest.mark.skipif(not RUNTIME.exists(), reason="`python dev.py test` sets this runtime up")


@pytest.fixture(scope="module")
def _host(tmp_path_factory):
    with ScriptedModel() as model:
        sandbox = Sandbox(tmp_path_factory.mktemp("oldest"), model, DSH)
        sandbox.install()
        sandbox.add_backup_provider()
        sandbox.workspace(files={"app.py": "\n".join(source()) + "\n"})
        with sdk_host(sandbox, dsh_bin=str(DSH)) as dsh:
            yield sandbox, dsh


@pytest.fixture
def old(_host, monkeypatch):
    sandbox, _dsh = _host
    monkeypatch.setenv("DSH_HOME", str(sandbox.home.root))
    sandbox.model.reset()
    write_settings(sandbox.home)
    yield sandbox
    assert not faults_of(sandbox.home)


@pytest.fixture
def turn(old, _host):
    def run(session, *lines):
        """The requests of one turn."""
        before = len(old.model.requests)
        old.model.script(*lines)
        assert _host[1].run("Do the work.", session_id=session).finish_reason == "completed"
        return list(old.model.requests)[before:]

    return run


def test_a_tier_governs_the_next_request_until_routing_is_off(turn, cli):
    (first,) = turn("tiers")
    assert (first.path, first.model) == ("/chat/completions", FLASH)
    cli("tier", "strong", "--session", "tiers")
    (strong,) = turn("tiers")
    assert (strong.model, strong.effort, strong.tools) == (PRO, "max", first.tools)
    cli("tier", "off", "--session", "tiers")
    assert turn("tiers")[0].model == FLASH


def test_the_guard_stops_the_cheap_tier_only(old, turn):
    scratch, tidy = old.workspace("work/scratch"), bash("rm -r scratch$UNSET")
    turn("guard", tidy)
    assert scratch.exists()
    assert turn("guard", call("tier_route", tier="strong"), tidy)[-1].model == PRO
    assert not scratch.exists()


def test_a_second_read_is_shortened(turn):
    read = call("read", file_path="app.py")
    first, second = turn("savings", read, read)[-1].results
    assert source()[20] in first
    assert "[1-120 unchanged]" in second


def test_a_pointer_gets_its_text_back_after_a_compaction(turn):
    read, overflow = call("read", file_path="app.py"), Fail(400, "maximum context length exceeded")
    *_earlier, last = turn("restored", read, bash("true"), read, overflow, Say("Summary."))
    (restored,) = last.results
    assert source()[20] in restored


def test_a_persona_stays_text(old, turn):
    old.home.config_file.write_text(
        "reasoning: {preset: react, band: react, personas: {react: 'Mind {{braces}}.'}}"
    )
    assert "Mind {{braces}}." in turn("persona")[0].system


def test_a_plugin_without_a_version_can_be_injected(old, turn, cli):
    files = {"package.json": '{"name": "bare", "type": "module"}', "index.js": "export function apply() {}"}
    turn("plugin")
    assert "active" in cli("plugins", "inject", old.workspace("bare", files)).out
    turn("plugin")
    assert cli("plugins", "remove", "bare").status == 0


def of_children(requests, parent):
    return [request for request in requests if request.session != parent]


def test_a_worker_has_its_tier_and_its_limits(old, turn, cli):
    old.model.script(bash("touch written"), Say("Three files."), when="Count the files.")
    errand = call(
        "tier_worker",
        task="Count the files.",
        tier="strong",
        persona="Mind {{braces}}.",
        toolFilter={"allow": ["read"]},
    )
    old.model.script(errand, session="worker")
    requests = turn("worker")
    first, second = of_children(requests, "worker")
    assert (first.effort, list(first.tools), "Mind {{braces}}." in first.system) == ("max", ["read"], True)
    assert "not available" in second.results[0]
    assert not (old.workspace() / "written").exists()
    assert "Three files." in requests[-1].results[0]
    assert {finding["level"] for finding in cli("doctor", "--json").json["findings"]} == {"ok"}


def test_a_background_worker_reports_to_its_parent(old, turn):
    old.model.script(Say("Three files."), when="Count them later.")
    errand = call("tier_worker", task="Count them later.", tier="strong", background=True)
    old.model.script(errand, session="background")
    turn("background")
    eventually(lambda: "Three files." in old.model.of("background")[-1].user_text)
    assert [request.effort for request in of_children(old.model.requests, "background")] == ["max"]


def test_an_independent_reviewer_passes_an_item(old, turn, cli):
    def order(line, *lines):
        old.model.script(*lines, Say("That is all."), session="graded")
        before = len(old.model.of("graded"))
        assert cli("send", "graded", f"/graded {line}").status == 0
        eventually(lambda: len(old.model.of("graded")) > before + len(lines))

    cli("config", "set", "graded.nudges", 0)
    turn("graded")
    order(
        plans.TASK, *plans.planning_lines(plans.group("Texts", plans.item("English", verify="redteam")))[:-1]
    )
    old.model.script(call("structured_output", verdict="pass", issues=[]))
    order("approve", plans.check_in("English"))
    assert stored_audit(HomeControl(old.home), "graded").run.items[0].passed_by == "reviewer"
    (review,) = of_children(old.model.requests, "graded")
    assert review.effort == "max"
    assert {"read", "structured_output"} <= set(review.tools) <= {*READING_TOOLS, "structured_output"}


def test_stop_ends_subagents_and_workers(old, turn, cli):
    old.model.script(Hang(), Hang(), when="Look around")
    native = call("subagent", description="look", prompt="Look around", run_in_background=True)
    old.model.script(native, call("tier_worker", task="Look around"), session="stop")
    with ThreadPoolExecutor() as meanwhile:
        meanwhile.submit(turn, "stop")  # It is cut short.
        eventually(lambda: len(old.model.requests) == 4)
        assert cli("send", "stop", "/stop").out == "Stopped.\n"
    children = {request.session for request in of_children(old.model.requests, "stop")}
    eventually(lambda: not children & live_sessions(HomeControl(old.home)).keys())
    assert (len(children), len(old.model.requests)) == (2, 4)


async def test_the_panel_shows_its_bill_and_switches_its_tier(old, turn, cli):
    turn("panel", bash("echo hello"))
    billed = sum(charge.input + charge.cache_read + charge.output for charge in old.model.bill)
    eventually(
        lambda: [row["tokens"] for row in cli("sessions", "--json").json if row["id"] == "panel"] == [billed]
    )
    async with open_panel(old.home) as panel:
        await panel.select("panel")
        await panel.press("s")
        await panel.until(old.home.session_config("panel").exists)
        await panel.press("enter")
        await panel.shows("echo hello")
    assert turn("panel")[0].model == PRO


def test_a_fallback_to_another_api_keeps_the_history(old, turn):
    old.home.config_file.write_text(
        "tiers: {mode: strong, strong: {model: deepseek-v4-pro, fallback: [{provider: backup, model: b1}]}}"
    )
    requests = turn("fallback", think("Look first.") + bash("echo seen"), Fail(402))
    assert [request.model for request in requests] == [PRO, PRO, "b1"]
    assert requests[1].messages[-2]["reasoning_content"] == "Look first."
    assert (requests[2].path.partition("?")[0], requests[2].results) == ("/v1/messages", ["seen\n"])


def test_it_boots_when_our_environment_is_gone(tmp_path, model, monkeypatch):
    sandbox = Sandbox(tmp_path, model, DSH)
    monkeypatch.setattr(entry, "ADAPTER", tmp_path / "it's gone" / "index.mjs")
    sandbox.install()
    with sdk_host(sandbox, dsh_bin=str(DSH)) as dsh:
        assert dsh.run("Hello.").final_response == "Done."


def test_a_stall_moves_on_and_the_way_back_has_its_reasoning(old, turn, cli):
    write_settings(old.home, "tiers: {cheap: {provider: backup, model: b1}}")
    turn("warm-up")  # DSH loads a provider's library at its first use, which looks like a stall.
    chain = "{model: deepseek-flash, fallback: [{provider: backup, model: b1}]}"
    write_settings(old.home, f"tiers: {{stall_timeout: 1, cheap: {chain}}}")
    assert [request.model for request in turn("stall", KeepAlive(), bash("true"))] == [FLASH, "b1", "b1"]
    cli("tier", "off", "--session", "stall")
    (back,) = turn("stall")
    assert [message["reasoning_content"] for message in back.messages if "tool_calls" in message] == [" "]
    cli("tier", "auto", "--session", "stall")  # Ends the cooldown.
    turn("stall")
