"""What is typed, what goes into DSH's files, and what they tell while no DSH runs."""

import json
import socket
from datetime import date

import pytest
from pydantic import SecretStr

from dshsuite.client.providers import bundled_configs
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.providers.drafts import (
    ProviderDraft,
    new_key_name,
    parse_draft,
    parse_price,
    with_prices,
)
from dshsuite.features.providers.keys import LONGEST_KEY, serving_key
from dshsuite.features.providers.rows import PROVIDERS_ROW, STOCK_PROFILES, save_provider, saved_config
from dshsuite.home.patch import PatchFile
from tests.providers.support import KEY

URL = "http://127.0.0.1:9"
ACME = {"api": "openai-completions", "baseURL": URL, "apiKeyEnv": "ACME_API_KEY", "models": [{"id": "m1"}]}


def write_patch(home, profile, text):
    path = PatchFile(home, profile).path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    ("typed", "draft"),
    [
        ((" DeepSeek ",), ProviderDraft("deepseek")),
        (("Acme", f" {URL}/v1/ "), ProviderDraft("acme", f"{URL}/v1")),
        (("acme", f"{URL}/v1/chat/completions"), ProviderDraft("acme", f"{URL}/v1", "openai-completions")),
        (("acme", f"{URL}/v1", "anthropic-messages"), ProviderDraft("acme", URL, "anthropic-messages")),
        (("acme", URL, None, ["a, B", "a"]), ProviderDraft("acme", URL, None, ("a", "B"))),
    ],
)
def test_a_provider_is_understood_as_people_type_it(typed, draft):
    assert parse_draft(*typed) == draft


@pytest.mark.parametrize(
    ("key", "arguments"),
    [
        (KEY, ["two words", "--url", URL]),
        (KEY, ["deepseek", "--url", URL]),
        (KEY, ["acme", "--model", "m1"]),
        (KEY, ["acme", "--url", "127.0.0.1:9"]),
        (KEY, ["acme", "--url", "http://127.0.0.1:port"]),
        (KEY, ["acme", "--url", f"{URL}?key={KEY}"]),
        (KEY, ["acme", "--url", f"http://me:{KEY}@127.0.0.1:9"]),
        *(
            (KEY, ["acme", "--url", URL, "--price", price])
            for price in ("1", "a,b", "1,nan", "m=-1,1", "0,3 1,2")
        ),
        *(
            (key, ["deepseek"])
            for key in (f"{KEY}\n{KEY}", f"'{KEY}'", f"KEY={KEY}", f"{KEY}é", "k" * (LONGEST_KEY + 1))
        ),
    ],
)
def test_bad_input_is_refused_and_never_repeated(sandbox, add, key, arguments):
    refused = add(key, *arguments)
    assert refused.status == 2
    assert KEY not in refused.out + refused.err
    assert not (sandbox.home.root / "profiles").exists()


def test_an_agents_shell_only_lists(cli, add, monkeypatch):
    monkeypatch.setenv("DSH_SHELL", "1")
    for refused in (add(KEY, "deepseek"), cli("providers", "test")):
        assert refused.status == 1
        assert "only reads" in refused.err
    assert "deepseek-official" in cli("providers").out


def test_without_dsh_the_refusal_says_what_to_do(add, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_arguments, **_options: None)
    assert "Start DSH first" in add(KEY, "deepseek").err


def test_a_key_is_handed_only_to_its_ticket():
    def collect(port, token):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(token.encode())
            return connection.makefile().read()

    with serving_key(SecretStr(KEY)) as ticket:
        assert collect(ticket.port, "0" * len(ticket.token)) == ""
        assert collect(ticket.port, ticket.token) == KEY


def test_two_providers_never_share_a_new_key_name():
    assert new_key_name("my.proxy", [None, "MY_PROXY_API_KEY"]) == "MY_PROXY_API_KEY_2"


def test_a_new_price_replaces_the_old_but_keeps_a_dated_history():
    old, new, today = (
        parse_price("acme", "M1", "1, 2", "USD"),
        parse_price("acme", "m1", "3 4 0", "USD"),
        date(2027, 1, 2),
    )
    saved = {"provider": "acme", "model": "m1", "input": 3, "output": 4, "cache_read": 0}
    assert with_prices([old], [new], today) == [saved]
    dated = old.model_copy(update={"since": date(2026, 1, 1)})
    assert with_prices([dated], [new], today)[1:] == [saved | {"since": "2027-01-02"}]
    with pytest.raises(UsageError):
        parse_price("acme", None, "1 2 3 4 5", "USD")


def test_every_profile_gets_the_provider_and_keeps_what_it_had(sandbox):
    text = (
        "\ufeff# mine\r\n- id: other\r\n  config: {root: !!js dshHomePath('x')}\r\n"
        "- id: llm-pi-ai\r\n  config:\r\n    providers:\r\n      old: {apiKeyEnv: OLD}  # keep\r\n"
        "      acme:\r\n        timeoutMs: 5\r\n        models: [{id: m1, maxTokens: 7}]\r\n"
    )
    web = write_patch(sandbox.home, "web", text)
    save_provider(sandbox.home, "acme", ACME | {"models": [{"id": "m1"}, {"id": "m2"}]}, {})
    assert all(part in web.read_text() for part in ("# mine", "# keep", "!!js", "old: {apiKeyEnv: OLD}"))
    for profile in STOCK_PROFILES:
        acme = saved_config(PatchFile(sandbox.home, profile).path, PROVIDERS_ROW)["providers"]["acme"]
        assert acme == ACME | {"timeoutMs": 5, "models": [{"id": "m1", "maxTokens": 7}, {"id": "m2"}]}
    assert not sandbox.home.patch_file.exists()


def test_a_new_row_does_not_hide_the_providers_of_a_bundle(sandbox, control):
    web = write_patch(sandbox.home, "web", "# nothing yet\n[]\n")
    files = {
        "package.json": {"dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "corp"]}}},
        "node_modules/corp/package.json": {"dsh": {"bundle": {"patch": "patch.yml"}}},
        "node_modules/corp/patch.yml": [{"id": PROVIDERS_ROW, "config": {"providers": {"corp": ACME}}}],
    }
    sandbox.workspace("dsh/profiles/web", {name: json.dumps(content) for name, content in files.items()})
    save_provider(sandbox.home, "acme", ACME, dict(bundled_configs(control)))
    assert list(saved_config(web, PROVIDERS_ROW)["providers"]) == ["corp", "acme"]


@pytest.mark.parametrize("text", ["- id: llm-pi-ai\n  config: !!js load()\n", "- {unclosed\n"])
def test_a_file_that_cannot_be_edited_leaves_all_as_they_were(sandbox, text):
    acp = write_patch(sandbox.home, "acp", text)
    with pytest.raises(Refusal, match="acp"):
        save_provider(sandbox.home, "acme", ACME, {})
    assert list(sandbox.home.root.rglob("cordis.patch.yml")) == [acp]
    assert acp.read_text() == text


@pytest.mark.parametrize(
    ("file", "text", "has_key"),
    [
        (".credentials.yaml", f"version: 1\r\nrefs:\r\n  BACKUP_KEY: {KEY}\r\n", True),
        (".credentials.yaml", f"refs: {{BACKUP_KEY: {KEY}\n", False),
        (".env", f"\ufeffexport BACKUP_KEY='{KEY}'\n", True),
        (".env", f"# BACKUP_KEY={KEY}\nBACKUP_KEY=\nOTHER=1\n", False),
    ],
)
def test_with_no_dsh_running_doctor_judges_routes_by_its_files(sandbox, cli, file, text, has_key):
    sandbox.add_backup_provider()
    (sandbox.home.root / file).write_bytes(text.encode())
    cli("config", "set", "tiers.cheap.fallback", "[{provider: backup, model: b1}]")
    cli("config", "set", "tiers.strong", "{provider: gone, model: g1}", "--project", sandbox.workspace())
    listed = {each["id"]: each for each in cli("providers", "list", "--json").json}
    assert (listed["backup"]["has_key"], listed["backup"]["models"]) == (has_key, ["b1"])
    found = {
        each["text"]: each["level"]
        for each in cli("doctor", "--json").json["findings"]
        if each["check"] == "route"
    }
    assert found.pop("gone/g1 is unusable: no such provider.") == "error"
    assert found == ({} if has_key else {"backup/b1 is unusable: no key.": "warning"})


def test_doctor_names_a_model_that_its_provider_lacks(sandbox, cli, monkeypatch):
    monkeypatch.setenv("BACKUP_KEY", KEY)
    sandbox.add_backup_provider()
    cli("config", "set", "subagents.routes", "[{task: review, provider: backup, model: b9}]")
    assert "backup/b9 is unusable: no such model." in cli("doctor").out
