"""Routing in the profiles that have no model picker."""

import json
import subprocess
import sys

from dshsuite.demo.sandbox import dsh_command
from dshsuite.demo.script import call
from dshsuite.home.entry import our_entry
from dshsuite.home.patch import PatchFile
from tests.support import FLASH, PRO, headless, sdk_host, write_settings


def test_sdk_a_launch_model_wins_until_a_tier_is_picked(sandbox, model, cli):
    sandbox.install()
    write_settings(sandbox.home)
    with sdk_host(sandbox, model=PRO, reasoning_effort="low") as dsh:
        dsh.run("One.", session_id="job")
        cli("send", "job", "/tier cheap")
        dsh.run("Two.", session_id="job")
    with sdk_host(sandbox, model=PRO, reasoning_effort="low") as dsh:
        session = dsh.resume_session("job")
        session.run("Three.")
        cli("tier", "off", "--session", "job")
        session.run("Four.")

    sent = [(request.model, request.effort) for request in model.requests]
    assert sent == [(PRO, "low"), (FLASH, "high"), (FLASH, "high"), (PRO, "low")]


def test_headless_is_routed_and_never_told_of_a_false_model_change(sandbox, model, cli):
    sandbox.install()
    write_settings(sandbox.home)
    cli("tier", "strong")
    model.script(call("glob", pattern="*.a"), call("glob", pattern="*.b"))
    assert headless(sandbox).returncode == 0
    assert [request.model for request in model.requests] == [PRO] * 3
    assert model.requests[-1].user_text.strip() == model.requests[0].user_text.strip()
    assert not list(sandbox.home.hosts.iterdir())


def test_acp_is_routed_until_its_client_picks_a_model(sandbox, model, cli):
    # ACP takes prompts while plugins are still starting, so a slow engine must not miss the first.
    slow = sandbox.folder / "slow-python"
    slow.write_text(f'#!/bin/sh\nsleep 1.5\nexec "{sys.executable}" "$@"\n')
    slow.chmod(0o755)
    entry = our_entry(sandbox.home)
    entry["config"]["python"] = str(slow)
    PatchFile(sandbox.home).put(entry)
    write_settings(sandbox.home, "tiers: {mode: strong}")
    command = [*dsh_command(), "--profile", "acp"]
    with subprocess.Popen(command, env=sandbox.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as dsh:

        def ask(method, **params):
            dsh.stdin.write(
                json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}).encode()
                + b"\n"
            )
            dsh.stdin.flush()
            return next(reply["result"] for reply in map(json.loads, dsh.stdout) if reply.get("id") == method)

        def prompt():
            ask("session/prompt", sessionId=session, prompt=[{"type": "text", "text": "Go on."}])
            return model.requests[-1].model

        try:
            ask("initialize", protocolVersion=1, clientCapabilities={})
            session = ask("session/new", cwd=str(sandbox.workspace()), mcpServers=[])["sessionId"]
            assert (prompt(), prompt()) == (PRO, PRO)
            assert model.requests[0].tools == model.requests[1].tools
            assert "changed" not in model.requests[-1].user_text
            choice = json.dumps(["deepseek-official", FLASH], separators=(",", ":"))
            ask("session/set_config_option", sessionId=session, configId="model", value=choice)
            assert prompt() == FLASH
            cli("tier", "strong", "--session", session)
            assert prompt() == PRO
        finally:
            dsh.terminate()
