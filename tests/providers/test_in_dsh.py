"""From a key to a working fallback, in the real DSH."""

import asyncio

from dshsuite.contracts.hosts import running_hosts
from dshsuite.demo.script import Fail
from dshsuite.demo.web import WebDsh
from dshsuite.home.files import read_text
from dshsuite.store.journal import Journal
from tests.panel.support import type_keys
from tests.providers.support import DEEPSEEK_KEY, KEY, WRONG_KEY, files_with_a_key
from tests.support import FLASH, eventually, faults_of, open_panel, sdk_host

FALLBACK = ("config", "set", "tiers.cheap.fallback", "[{provider: acme, model: m1}]")


def test_the_manual_leads_from_nothing_to_a_fallback_with_no_dsh_running(sandbox, control, cli, add, acme):
    added = add(f"\ufeff{KEY}\r\n", "acme", "--url", f"{acme.url}/v1", "--price", "m1=0.5,2", "--json")
    assert (added.status, added.json["models"], added.json["has_key"]) == (0, ["m1", "m2"], True), added
    assert not running_hosts(control)
    assert not sandbox.home.patch_file.exists()
    assert (
        control.config.get("prices.models")[0].items() >= {"model": "m1", "input": 0.5, "output": 2}.items()
    )

    sandbox.install()
    sandbox.env["DEEPSEEK_API_KEY"] = "scripted"
    assert cli(*FALLBACK).status == 0
    sandbox.model.outages[FLASH] = Fail(402, "No balance")
    with sdk_host(sandbox) as dsh:
        dsh.run("Hello")
    assert [(request.model, request.key) for request in acme.requests if request.tools] == [("m1", KEY)]
    assert not files_with_a_key(sandbox.home)


def test_running_profiles_take_providers_and_keys_at_once(sandbox, control, cli, add, acme):
    sandbox.install()
    cli(*FALLBACK)
    with WebDsh(sandbox) as web, sdk_host(sandbox) as sdk:
        sdk.start()
        eventually(lambda: sum(bool(host.engine_pid) for host in running_hosts(control)) == 2)
        tests = cli("providers", "test", "--json")
        assert (tests.status, [test["error"] for test in tests.json]) == (1, ["no key", "no such provider"])

        refused = add(WRONG_KEY, "acme", "--url", f"{acme.url}/v1")
        assert refused.status == 1
        assert f"Nothing was saved: {acme.url}/v1/models answered 401" in refused.err
        assert "ACME" not in read_text(sandbox.home.root / ".credentials.yaml")

        assert add(DEEPSEEK_KEY, "DeepSeek").status == 0
        assert add(KEY, "acme", "--url", f"{acme.url}/v1/messages").status == 0
        tests = cli("providers", "test", "--json")
        assert [(test["model"], test["ok"]) for test in tests.json] == [(FLASH, True), ("m1", True)]
        calls = [
            (each.key, each.body["max_tokens"], each.path)
            for each in (*sandbox.model.requests, *acme.requests)
        ]
        assert [call[:2] for call in calls] == [(DEEPSEEK_KEY, 1), (KEY, 1)]
        assert calls[1][2].startswith("/v1/messages")
        assert cli("doctor").status == 0

        sandbox.model.outages[FLASH] = Fail(402, "No balance")
        sdk.run("Hello from the sdk")
        assert "Hello from the sdk" in acme.requests[-1].user_text

        # The provider quotes the key that it rejects.
        assert add(WRONG_KEY, "acme").status == 0
        rejected = cli("providers", "test", "acme")
        assert rejected.status == 1
        assert "provided: [key]" in rejected.out
        web.run(web.create(), "Hello from the web")
        assert acme.requests[-1].key == WRONG_KEY
        eventually(lambda: len(Journal(control.db).of_kind("fallback")) > 1)
        cli("sessions")
        assert not files_with_a_key(sandbox.home)

        assert [cli("providers", "remove", name).status for name in ("deepseek", "nobody")] == [1, 1]
        assert "still name acme/m1" in cli("providers", "remove", "Acme").out
        assert "acme" not in cli("providers").out
        stored = read_text(sandbox.home.root / ".credentials.yaml")
        assert ("ACME" in stored, "DEEPSEEK" in stored) == (False, True)
    assert not files_with_a_key(sandbox.home)
    assert not faults_of(sandbox.home)


async def test_the_panel_mends_unusable_routes_where_the_home_patch_has_the_providers(
    sandbox, control, cli, acme
):
    sandbox.env["DEEPSEEK_API_KEY"] = "scripted"
    sandbox.install()
    sandbox.add_backup_provider()
    cli(
        "config",
        "set",
        "tiers.cheap.fallback",
        "[{provider: backup, model: b1}, {provider: acme, model: m1}]",
    )
    with sdk_host(sandbox) as sdk:
        session = (await asyncio.to_thread(sdk.run, "Hello")).session_id
        doctor = cli("doctor")
        assert doctor.status == 1
        assert "backup/b1 is unusable: no key." in doctor.out
        assert "acme/m1 is unusable: no such provider." in doctor.out
        async with open_panel(sandbox.home) as panel:
            await panel.select(session)
            await panel.shows("✕ b1 no key", "✕ m1 no such provider")
            await panel.press("2")
            await panel.shows("✕ unusable", "b1 on backup is unusable: no key.")
            await type_keys(panel, ["v", "plus"])
            await panel.shows("Which provider?", "anthropic")
            await type_keys(
                panel,
                ["enter", *"acme", "enter", *f"{acme.url}/v1", "tab", "tab", "tab", *WRONG_KEY, "enter"],
            )
            await panel.shows("Nothing was saved", "401")
            assert WRONG_KEY not in panel.text
            await type_keys(panel, ["ctrl+u", *KEY, "enter"])
            await panel.shows("Models of acme", "unpriced")
            await type_keys(panel, ["enter", "$", *"0.5 2", "enter", "t"])
            await panel.shows("$0.50 / $2.00", "✓ answered")
            await type_keys(panel, ["shift+tab", "j", "e", *DEEPSEEK_KEY, "enter"])
            await panel.tells("backup is saved, with 1 model.")
            await panel.until(lambda: not panel.app.screen.is_modal)
            await panel.press("escape")
            await panel.until(lambda: "Routes" in panel.text and "unusable" not in panel.text)
    assert [(request.model, request.key) for request in acme.requests] == [("m1", KEY)]
    assert "acme" in sandbox.home.patch_file.read_text()
    assert not files_with_a_key(sandbox.home)
