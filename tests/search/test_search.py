"""Search over all sessions: what is found, what is never stored, and the view."""

import asyncio
import os
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from dshsuite.client.why import selected_bills
from dshsuite.demo.script import Say, bash
from dshsuite.features.history.api import Selection
from dshsuite.features.search.api import Query, Search
from dshsuite.features.search.tables import INDEX_FILE
from dshsuite.features.search.terms import Vocabulary, expression_for
from dshsuite.home.copies import CopyRecord, copy_key, save_record
from dshsuite.redaction import redacted
from tests.panel.support import type_keys
from tests.privacy.support import files_holding
from tests.support import open_panel
from tests.usage.support import SUNDAY, LogWriter, used

DAY = 86_400
TEXT = "Mend getUserName in src/auth_flow.test.ts, then HTTPServer.\r\n"
TEXT += '请修复登录页面，改用Redis缓存 ÉTÉ a OR "b" x*'


def sessions_with(cli, *arguments):
    return [hit["session"] for hit in cli("search", *arguments, "--json").json]


def terms_in(control):
    search = Search(control)
    list(search.update())
    db = search._open().db
    db.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab(main, terms, row)")
    return {term for (term,) in db.execute("SELECT term FROM words")}


@pytest.mark.parametrize(("version", "compressed"), [(4, True), (0, False)])
def test_words_parts_paths_and_chinese_are_found(control, version, compressed):
    LogWriter(control.home, version=version, compressed=compressed).run(used(1)).run(used(1), text=TEXT)
    control.index.sweep()
    search = Search(control)
    assert list(search.update()) == [(1, 1)]
    found = [
        *(
            "getusername",
            "UserName",
            "name",
            "getUs",
            "server",
            "_flow",
            "auth_flow.test.t",
            "src/auth",
            "est.ts",
            "été",
        ),
        *(
            "登录",
            "录页",
            "面",
            "修复登录页面，改用",
            "用redis缓",
            "mend 缓存",
            '"then httpserver"',
            '"then http',
            "“then httpserver”",
            "OR",
            "x*",
            '"b"',
        ),
    ]
    for text in found:
        assert [(hit.turn, hit.kind) for hit in search.find(Query(text), None)] == [(2, "user")], text
    for text in ("getUserNames", "登页", "flow/auth", '"httpserver then"', "mend cart", 'NEAR(a "'):
        assert search.find(Query(text), None) == [], text


def test_hits_are_newest_first_and_filtered(sandbox, cli):
    LogWriter(sandbox.home, "old", at=SUNDAY - 9 * DAY).run(used(1), text="the walrus")
    LogWriter(sandbox.home, "new", cwd="/proj/api").run(used(1), text="a Walrus \x1b[31m")
    log = LogWriter(sandbox.home, "mid", at=SUNDAY - 3 * DAY).begin()
    log.event("tool/call", callId="c", name="read", arguments='{"file_path": "zoo/walrus.py"}').end()
    assert sessions_with(cli, "walrus") == ["new", "mid", "old"]
    assert sessions_with(cli, "walrus", "--limit", 2) == ["new", "mid"]
    assert sessions_with(cli, "walrus", "--kind", "call") == ["mid"]
    assert sessions_with(cli, "walrus", "--project", "SHOP") == ["mid", "old"]
    assert sessions_with(cli, "walrus", "--project", "/proj/api") == ["new"]
    assert sessions_with(cli, "walrus", "--since", "2026-12-01", "--until", "2026-12-04") == ["mid"]
    assert "a Walrus �[31m" in cli("search", "walrus").out
    assert [cli("search", text).status for text in ("", "***", "x" * 501, "unknown")] == [2, 2, 2, 0]


def test_a_session_in_an_isolated_copy_belongs_to_its_project(sandbox, cli, control):
    copy = str(sandbox.home.copies / copy_key("s1") / "shop")
    sandbox.home.suite.mkdir(exist_ok=True)
    save_record(sandbox.home, CopyRecord("s1", "/proj/shop", copy, "/proj/shop", copy, SUNDAY))
    LogWriter(sandbox.home, "s1", cwd=copy).run(used(1), text="walrus")
    assert sessions_with(cli, "walrus", "--project", "/proj/shop") == ["s1"]
    control.index.sweep()
    assert list(selected_bills(control, Selection(), "/proj/shop")) == ["s1"]


def test_the_index_follows_the_logs_and_survives_damage(sandbox, cli):
    home = sandbox.home
    kept = LogWriter(home, "kept", version=0).run(used(1), text="quince")
    gone = LogWriter(home, "gone").run(used(1)).run(used(1), text="marmalade")
    cli("usage")
    assert not (home.cache / INDEX_FILE).exists()
    assert sessions_with(cli, "marmalade") == ["gone"]
    assert os.name == "nt" or stat.S_IMODE((home.cache / INDEX_FILE).stat().st_mode) == 0o600

    kept.run(used(1), text="more quince")
    assert [hit["turn"] for hit in cli("search", "quince", "--json").json] == [2, 1]
    LogWriter(home, "kept").run(used(1), text="quince, upgraded")
    assert [hit["text"] for hit in cli("search", "quince", "--json").json] == ["quince, upgraded"]

    assert files_holding(home.suite, "marmalade")
    shutil.rmtree(gone.folder)
    assert sessions_with(cli, "marmalade") == []
    assert files_holding(home.suite, "marmalade") == []

    for file in home.cache.glob(f"{INDEX_FILE}*"):
        file.unlink()
    (home.cache / INDEX_FILE).write_bytes(b"damaged" * 1_000)
    assert sessions_with(cli, "quince") == ["kept"]


def test_secrets_are_neither_stored_nor_shown(control, cli):
    key = "-----BEGIN RSA PRIVATE KEY-----\nzebrakeyline\n-----END RSA PRIVATE KEY-----"
    log = LogWriter(control.home).run(used(1))
    log.run(used(1), text="deploy with PASSWORD=zebra4word").run(used(1), text=f"keep {key} safe")
    assert [hit["text"] for hit in cli("search", "deploy", "--json").json] == [
        "deploy with PASSWORD=[redacted]"
    ]
    assert sessions_with(cli, "zebra") == sessions_with(cli, "PASSWORD=z") == []
    assert {"deploy", "safe"} <= terms_in(control)

    log.run(used(1), text="密码：zebra4word再重置")
    assert [hit["text"] for hit in cli("search", "重置", "--json").json] == ["密码：[redacted]再重置"]
    assert not any("zebra" in term for term in terms_in(control))


_LINES = st.lists(
    st.sampled_from(["token=", "x1", "hunter2", "密码是", "sk-Abc123456789012", " ", "\n", "é"])
)


@given(st.lists(_LINES.map("".join), max_size=4))
def test_only_words_that_redaction_spares_become_terms(texts):
    vocabulary, spared = Vocabulary(), set()
    for text in texts:
        own = set(Vocabulary().terms_of(redacted(text, keeps_chinese=True)).split())
        spared |= own
        assert own - {"redacted"} <= set(vocabulary.terms_of(text).split()) <= spared


_NAMES = st.lists(
    st.sampled_from(["get", "User", "HTTP", "v2", "x", "_", "__", ".", "/", "-", "(", "缓存"]), max_size=12
)


@given(_NAMES, _NAMES)
def test_the_query_for_a_name_matches_its_terms(name, rest):
    needle = f"open{''.join(name)}"
    text = f"re_{needle}{''.join(rest)}"
    assume(redacted(text) == text)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(
            """CREATE VIRTUAL TABLE t USING fts5(w, detail = none, tokenize = "ascii tokenchars '_'")"""
        )
        db.execute("INSERT INTO t VALUES (?)", [Vocabulary().terms_of(text)])
        assert db.execute("SELECT 1 FROM t(?)", [expression_for([needle])]).fetchall()


async def test_a_hit_opens_the_conversation_of_a_live_session(web):
    session, model = web.create(), web.sandbox.model
    model.script(bash("echo 库存$((6*7))rollOver; seq 80"), Say("Counted."), session=session)
    async with open_panel(web.sandbox.home, (80, 24)) as panel:
        await panel.press("ctrl+f")
        await panel.shows("Type a word")
        await type_keys(panel, "库存42")
        await panel.shows("Nothing was found.")
        await asyncio.to_thread(web.run, session, "Take stock.")
        await panel.shows("1 hit", "库存42rollOver")

        await type_keys(panel, ["f3", "down", "enter"])
        await panel.shows("you · 0 hits")
        await type_keys(panel, ["f3", "up", "enter", "enter"])
        await panel.shows("▶   │ 库存42rollOver")
        await type_keys(panel, ["m", *"Again.", "enter"])
        await panel.until(lambda: any("Again." in str(request.body) for request in model.requests))
