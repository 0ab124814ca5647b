"""Bills that the scripted model cannot make: DeepSeek's own, gateways', old formats and damaged logs."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.client import HomeControl
from dshsuite.client.usage import usage_report
from dshsuite.client.why import explain_session
from dshsuite.features.history import digests
from dshsuite.features.history.api import Explainer, Selection
from dshsuite.home import Home
from dshsuite.pricing.tokens import estimate
from dshsuite.store.database import connect
from dshsuite.store.side_calls import SideCall, SideCalls
from tests.history.support import SYSTEM, Talk, lines, tool
from tests.support import FLASH, PRO, write_settings
from tests.usage.support import DEEPSEEK, SUNDAY, LogWriter, used, utc

MISS, HIT, OUTPUT = 0.15e-6, 0.003e-6, 0.6e-6
THOUGHT = {"type": "reasoning", "text": "Let me weigh this up once more. " * 300}
DONE = {"type": "text", "text": "Done."}


def item(found, kind, subject=""):
    return next(each for each in found["items"] if each["kind"] == kind and subject in each["subject"])


def causes(cli):
    return [each["cause"] for each in cli("why", "s1", "--json").json["cache_breaks"]]


@pytest.mark.parametrize("version", [0, 3, 4])
def test_an_item_pays_for_its_first_sending_and_for_each_request_that_carried_it(sandbox, cli, version):
    text = lines(400)
    talk = Talk(sandbox.home, version=version).ask().reads("/proj/shop/src/cart.py", text)
    talk.answer(THOUGHT, DONE, reports_reasoning=version == 0).end().ask().answer().ask().answer().end()

    found = cli("why", "s1", "--json").json
    result, thought = item(found, "result"), item(found, "reasoning")
    assert (result["subject"], result["requests"]) == ("read src/cart.py", 3)
    assert result["cost"] == pytest.approx(estimate(text) * (MISS + 2 * HIT), rel=0.01)
    assert thought["cost"] == pytest.approx(estimate(THOUGHT["text"]) * (OUTPUT + 2 * HIT), rel=0.01)
    assert (found["estimated"], found["reasoning_from_text"]) == (0, version != 0)


def test_reasoning_that_the_provider_drops_stops_costing(sandbox, cli):
    talk = Talk(sandbox.home).ask().answer(THOUGHT, DONE).ask().reads("a.py", lines(300))
    talk.answer(THOUGHT | {"text": THOUGHT["text"].replace("Let", "Now let")}, DONE).end()
    talk.cached = talk.prompt = talk.prompt - estimate(THOUGHT["text"].replace("Let", "Now let"))
    talk.ask("Read this: " + lines(20)).answer().end()

    found = cli("why", "s1", "--json").json
    assert (
        item(found, "reasoning", "Let me")["requests"],
        item(found, "reasoning", "Now let")["requests"],
    ) == (3, 0)
    assert item(found, "user", "Read this")["tokens"] == pytest.approx(estimate(lines(20)), rel=0.1)
    assert (found["estimated"], found["cache_breaks"]) == (0, [])

    talk.tools = [*talk.tools, tool("grep", 400)]
    talk.prompt += estimate(json.dumps(talk.tools[-1]))
    talk.header().loses_cache().ask().answer().end()
    assert item(cli("why", "s1", "--json").json, "reasoning", "Now let")["requests"] == 0


def test_only_deepseek_is_sent_the_reasoning_of_another_model(sandbox, cli):
    talk = Talk(sandbox.home).ask().answer({"type": "reasoning", "text": "A short thought."}, DONE)
    for provider, model in ((DEEPSEEK, PRO), ("gateway", "kimi"), ("gateway", "kimi"), (DEEPSEEK, FLASH)):
        talk.config |= {"provider": provider, "model": model}
        talk.header().loses_cache().ask().answer()
    assert item(cli("why", "s1", "--json").json, "reasoning")["requests"] == 2


def test_a_system_prompt_that_is_not_in_the_log_is_not_put_on_the_first_message(sandbox, cli):
    LogWriter(sandbox.home).run(used(20_000), text=lines(300))
    found = cli("why", "s1", "--json").json
    assert item(found, "user")["tokens"] == pytest.approx(estimate(lines(300)), rel=0.02)


def test_an_erratic_gateway_is_estimated_and_says_so(sandbox, cli):
    talk = Talk(sandbox.home, provider="gateway", model="kimi").ask()
    for number, jump in enumerate((0, 0, 9_000, -9_000, 0, 0)):
        talk.prompt += jump
        talk.loses_cache().reads(f"{number}.py", lines(100))
    talk.answer().end()

    found = cli("why", "s1", "--json").json
    assert (found["cost"], found["parts"], found["estimated"]) == (None, {}, 2)
    results = [each for each in found["items"] if each["kind"] == "result"]
    assert [each["tokens"] for each in results] == pytest.approx([estimate(lines(100))] * 6, rel=0.05)
    assert {each["cost"] for each in (*found["items"], *found["cache_breaks"])} == {None}
    assert [(each["kind"], each["subject"]) for each in found["advice"]] == [("unpriced", "gateway/kimi")]
    assert "The split of 2 calls is estimated" in cli("why", "s1").out


def test_a_cause_is_named_only_if_the_log_shows_it(sandbox, cli):
    talk = Talk(sandbox.home, version=0).ask().reads("a.py", lines(2_000)).answer()
    first = talk.seq - 4 - 2  # The result, before a reply with its packed row and chunk.
    talk.at += 3_600
    talk.ask().answer()  # A pause that the cache outlived.
    talk.at += 301
    talk.loses_cache().ask().answer()
    talk.tools = [*talk.tools, tool("grep")]
    talk.header().loses_cache(estimate(SYSTEM)).ask().answer()
    talk.header(SYSTEM + "Be brief.").loses_cache().ask().answer()
    talk.header(SYSTEM + "Be brief.").loses_cache().ask().reads("b.py", lines(100))
    last = talk.seq - 1
    talk.answer().prune(
        last, estimate(lines(100))
    ).loses_cache().ask().answer()  # Too late to explain all that.
    talk.prune(first, estimate(lines(2_000))).loses_cache(estimate(SYSTEM)).ask().answer().end()
    assert causes(cli) == ["pause", "tools", "prompt", "unexplained", "unexplained", "compaction"]

    found = cli("why", "s1", "--json").json
    pause, pruning = found["cache_breaks"][0], found["cache_breaks"][-1]
    assert pruning["tokens"] == pytest.approx(found["requests"][-1]["prompt"] - estimate(SYSTEM), abs=20)
    assert found["context"]["result"] < 50
    assert pause["cost"] == pytest.approx(pause["tokens"] * (MISS - HIT))
    assert pause["tokens"] == pytest.approx(estimate(SYSTEM + lines(2_000)), rel=0.02)


def test_retries_side_calls_subagents_and_days_add_up_as_in_usage(sandbox, cli, control):
    talk = Talk(sandbox.home).ask().request().fail(used(talk_prompt := 1_300, 0, 500), code="TIMEOUT").retry()
    talk.reply(used(0, talk_prompt, 20)).end()
    talk.at += 3 * 86_400
    talk.ask().answer().end()
    Talk(sandbox.home, "child", parentSession="s1", origin="subagent").ask().answer().end()
    SideCalls(control.db).book(SideCall(SUNDAY, "s1", "advice", DEEPSEEK, PRO, 1_000, 0, 0, 100))

    found, rows = cli("why", "s1", "--json").json, cli("usage", "--by", "session", "--json").json["rows"]
    assert item(found, "assistant", "failed")["cost"] == pytest.approx(500 * OUTPUT)
    assert item(found, "side")["subject"] == "advice"
    assert [found["cost"], found["cost_with_subagents"]] == pytest.approx(
        [rows[0]["cost"], rows[0]["cost_with_subagents"]], abs=1e-9
    )
    for period in ((), ("--since", "2026-12-08"), ("--until", "2026-12-07")):
        total = cli("usage", "--json", *period).json["total"]["cost"]
        assert sum(cli("why", "--json", *period).json["parts"].values()) == pytest.approx(total, abs=1e-9)
    assert cli("why", "--since", "2026-12-08", "--until", "2026-12-01").status == 2
    assert cli("why", "nobody").status == 1


_COUNT = st.sampled_from([0, 0, 1, 700, 90_000])
_MOVES = st.one_of(
    st.tuples(st.sampled_from(["reply", "fail", "summary"]), _COUNT, _COUNT, _COUNT, _COUNT, _COUNT),
    st.tuples(st.sampled_from(["ask", "reads", "prune", "switch", "fork", "garbage", "odd", "retry"])),
)


@given(st.lists(_MOVES, max_size=14), st.sampled_from([0, 4]), st.booleans())
def test_whatever_a_log_holds_the_parts_add_up_to_its_bill(tmp_path_factory, moves, version, is_torn):
    control = HomeControl(Home(tmp_path_factory.mktemp("home")))
    talk = Talk(control.home, version=version, isSeeded=True).ask().reads("a.py", lines(9))
    for move, *counts in moves:
        names = "inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens", "reasoningTokens"
        usage = dict(zip(names, counts, strict=False))
        {
            "reply": lambda usage: talk.request(talk.route["model"]).reply(usage),
            "fail": lambda usage: talk.fail(usage, code="TIMEOUT"),
            "summary": lambda usage: talk.event("compaction/summary", usage=usage),
            "ask": lambda _usage: talk.ask(),
            "reads": lambda _usage: talk.reads("a.py", lines(90)),
            "prune": lambda _usage: talk.prune(talk.seq - 1, 0),
            "switch": lambda _usage: talk.use(PRO if talk.route["model"] == FLASH else FLASH),
            "fork": lambda _usage: talk.event("session/end-seed", inherited=True),
            "garbage": lambda _usage: talk.line([1]),
            "odd": lambda _usage: talk.in_step("assistant/message", message={"content": [{"type": 7}, 3]}),
            "retry": lambda _usage: talk.retry(),
        }[move](usage)
    talk.flush().append(talk.answer().ask().batch()[:-3] if is_torn else b"")
    control.index.sweep()

    found, total = explain_session(control, "s1", Selection()), usage_report(control, "day").total
    assert sum(part.cost for part in found.parts.values()) == pytest.approx(total.spent, abs=1e-12)
    assert sum(each.billed_tokens for each in found.items) == pytest.approx(total.tokens)
    assert len(found.steps) == total.calls
    assert all(min(each.miss, each.output, each.tokens) >= 0 for each in found.items)


def test_advice_is_ranked_by_money_and_absent_where_nothing_is_gained(sandbox, cli):
    plain = Talk(sandbox.home, "plain").ask()
    for number in range(8):
        plain.reads(f"{number}.py", lines(300))
    plain.answer().end()
    assert cli("why", "--json").json["advice"] == []

    sandbox.install()
    write_settings(sandbox.home, "savings: {level: 'off'}")
    talk = Talk(sandbox.home, at=utc("2026-12-08 02:00"), tools=["read", tool("mcp__wiki__find", 900)]).ask()
    for _again in range(5):
        talk.reads("big.py", lines(900))
    for _break in range(3):
        talk.loses_cache().answer().ask()

    found = cli("why", "s1", "--json").json
    advice = {each["kind"]: each for each in found["advice"]}
    assert list(advice) == ["repeats", "cache", "peak", "tools"]
    assert advice["peak"]["saving"] == pytest.approx(found["cost"] / 2) == found["peak_premium"]
    assert "read big.py: 4 more times" in advice["repeats"]["evidence"]
    assert advice["tools"]["saving"] == item(found, "tools", "mcp__wiki__find")["cost"]
    commands = [line.split()[1:] for line in cli("why", "s1").out.splitlines() if "config set" in line]
    assert [cli(*command).status for command in commands] == [0, 0]
    assert cli("config", "get", "queue.hold_at_peak").out.strip().lower() == "true"
    assert not any(each["fix"] for each in cli("why", "s1", "--json").json["advice"])


def test_a_home_is_read_once_and_its_cache_keeps_no_secret_and_nothing_deleted(sandbox, cli, monkeypatch):
    secret = "sk-" + "a1b2" * 8
    talk = Talk(sandbox.home).ask(f"The key is {secret}").reads("a.py", lines(50)).answer().end()
    gone = Talk(sandbox.home, "gone").ask("A private matter").answer().end()
    first, cache = cli("why", "--json"), sandbox.home.cache / digests.DIGESTS_FILE
    with monkeypatch.context() as patch:
        patch.setattr(Explainer, "explain", lambda *_arguments: pytest.fail("read again"))
        assert cli("why", "--json").json == first.json
    assert secret not in first.out + cli("why", "s1").out

    gone.path.unlink()
    talk.ask().answer().end()
    second = cli("why", "--json").json
    assert second["calls"] == 3
    with connect(cache) as db:
        ((session, digest),) = db.execute("SELECT id, digest FROM digests")
    assert (session, secret.encode() in digest) == ("s1", False)

    cache.write_bytes(b"damaged" * 999)
    assert cli("why", "--json").json == second == cli("why", "--json").json


def test_half_an_emoji_or_an_escape_loses_no_item_and_reaches_no_terminal(sandbox, cli):
    Talk(sandbox.home).ask("Look \x1b[2J \ud83d").reads("\ud83d\x1b.py", lines(500) + "\ud83d").answer().end()
    for scope in (["s1"], []):
        found, text = cli("why", *scope, "--json").json, cli("why", *scope).out
        assert item(found, "result")["tokens"] == pytest.approx(estimate(lines(500)), rel=0.01)
        assert (item(found, "call")["requests"], item(found, "user")["requests"]) == (1, 2)
        assert ("Look" in text, "\x1b" in text) == (True, False)
