"""The oldest DSH that we support: another wire, another log format, and fewer services."""

import sys
from pathlib import Path

import pytest

from dshsuite.control import install
from dshsuite.demo.model import ScriptedModel
from dshsuite.demo.sandbox import Sandbox
from dshsuite.demo.script import Fail, bash, call, think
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
    scratch, tidy = old.workspace("work/scratch"), bash("rm -r scratch")
    turn("guard", tidy)
    assert scratch.exists()
    assert turn("guard", call("tier_route", tier="strong"), tidy)[-1].model == PRO
    assert not scratch.exists()


def test_a_second_read_is_shortened(turn):
    read = call("read", file_path="app.py")
    first, second = turn("savings", read, read)[-1].results
    assert source()[20] in first
    assert "[1-120 unchanged]" in second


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


def test_what_the_host_lacks_is_off_with_a_reason(turn, cli):
    (result,) = turn("worker", call("tier_worker", task="Count the files."))[-1].results
    report = cli("doctor", "--json").json
    (lack,) = (finding["text"] for finding in report["findings"] if finding["level"] != "ok")
    assert lack.startswith("workers is off in DSH sdk")
    assert lack.partition(": ")[2] in result
    assert report["healthy"]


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
    monkeypatch.setattr(install, "ADAPTER", tmp_path / "it's gone" / "index.mjs")
    sandbox.install()
    with sdk_host(sandbox, dsh_bin=str(DSH)) as dsh:
        assert dsh.run("Hello.").final_response == "Done."
