"""Our totals equal the scripted model's own bill in the real DSH."""

from collections import Counter

from dshsuite.demo.script import Fail, Hang, Say, bash, call
from dshsuite.demo.web import WebDsh
from tests.support import FLASH, PRO, eventually, write_settings

KINDS = ("input", "cache_read", "output")


def billed(model, key):
    sums = Counter()
    for charge in model.bill:
        sums.update({(key(charge), kind): getattr(charge, kind) for kind in KINDS})
    return +sums


def reported(cli, by):
    rows = cli("usage", "--by", by, "--json").json["rows"]
    return +Counter({(row[by], kind): row[kind] for row in rows for kind in KINDS})


def test_retries_forks_subagents_compaction_side_calls_and_a_kill(sandbox, model, cli):
    sandbox.install()
    write_settings(sandbox.home)
    backoff = {"initialDelayMs": 10, "maxDelayMs": 20}
    sandbox.configure_plugin("llm-deepseek", {"retryPolicy": {"mode": "normal", "backoff": backoff}})
    with WebDsh(sandbox) as dsh:
        root = dsh.create()
        helpers = [
            call(tool, description="look", prompt="Look around.") for tool in ("subagent", "subagent_fork")
        ]
        model.script(Fail(503), bash("seq 3000"), *helpers, Say("Found it."), session=root)
        dsh.run(root, "Find it")
        eventually(lambda: len({charge.session for charge in model.bill}) == 3)
        eventually(lambda: all(row["state"] != "working" for row in cli("sessions", "--json").json))
        dsh.command(root, "/tier strong")
        dsh.run(root, "Think harder")
        assert dsh.command(root, "/compact")["kind"] == "success"
        assert dsh.command(root, "/advisor Is this wise?")["kind"] == "success"
        fork = dsh.rpc("session/fork", request={"sessionId": root})["sessionId"]
        dsh.run(fork, "Try another way")
        second = dsh.rpc("session/fork", request={"sessionId": fork})["sessionId"]
        model.script(bash("true"), Hang(), session=second)
        dsh.prompt(second, "And a third")
        eventually(lambda: len(model.of(second)) == 2)
        dsh.process.kill()

    def unmetered():
        return {
            row["session"]: row["unmetered"] for row in cli("usage", "--by", "session", "--json").json["rows"]
        }

    assert {charge.model for charge in model.bill} == {FLASH, PRO}
    assert reported(cli, "model") == billed(model, lambda charge: f"deepseek-official/{charge.model}")
    assert reported(cli, "session") == billed(model, lambda charge: charge.session or root)
    assert (unmetered()[root], unmetered()[second]) == (1, 1)  # Its title, and the request that was cut off.
    assert {row["id"]: row["state"] for row in cli("sessions", "--json").json}[second] == "crashed"

    with WebDsh(sandbox) as dsh:
        dsh.run(second, "Go on")
    assert reported(cli, "session") == billed(model, lambda charge: charge.session or root)
    assert unmetered()[second] == 1
    total = cli("usage", "--json").json["total"]
    assert (total["calls"], total["unpriced"]) == (len(model.bill), 0)
