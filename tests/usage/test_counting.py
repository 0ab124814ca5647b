"""Every call counts once, at its own model and time."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshsuite.home import Home
from tests.support import FLASH, PRO
from tests.usage.support import DEEPSEEK, SUNDAY, LogWriter, totals, used

old_and_new = pytest.mark.parametrize("version", [0, 4])


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "dsh")


def by_model(log):
    return {calls.model: calls.input for calls in log.summary.meter.slices()}


@old_and_new
def test_the_final_figure_replaces_the_streamed_one(home, version):
    writer = LogWriter(home, version=version).begin().request()
    streaming = writer.in_step("assistant/chunk", chunk={"type": "usage", "usage": used(10)}).flush().read()
    writer.at += 3_600
    log = writer.reply(used(10, 0, 7)).end().read(streaming)
    assert (totals(streaming).tokens, totals(log).tokens, totals(log).calls) == (10, 17, 1)


def test_a_reply_without_usage_takes_its_streams_last(home):
    writer = LogWriter(home).begin().request()
    stream = writer.streamed({"type": "usage", "usage": used(1)}, {"type": "usage", "usage": used(9)})
    assert totals(writer.in_step("assistant/message", **stream).end().read()).input == 9


def test_reasoning_and_the_total_are_not_added_and_the_buckets_are_disjoint(home):
    usage = used(10, 60, 30, cacheWriteTokens=30, reasoningTokens=20, totalTokens=130)
    total = totals(log := LogWriter(home).run(usage).read())
    assert (total.output, total.reasoning, total.tokens, total.hit_rate) == (30, 20, 130, 0.6)
    assert log.summary.context_tokens == 100


@old_and_new
def test_a_failed_attempt_that_was_billed_counts_beside_its_retry(home, version):
    writer = LogWriter(home, version=version).begin().request().fail(used(10), code="EMPTY_RESPONSE")
    total = totals(writer.retry().reply(used(12)).end().read())
    assert (total.calls, total.input, total.unmetered) == (2, 22, 0)


def test_a_fallback_within_a_step_counts_on_both_models(home):
    writer = LogWriter(home).begin().request(FLASH).fail(used(10), code="TIMEOUT")
    assert by_model(writer.use(PRO).reply(used(12)).end().read()) == {FLASH: 10, PRO: 12}


def test_a_compaction_counts_at_its_own_model(home):
    writer = LogWriter(home).run(used(10)).event("compaction/start")
    writer.event("compaction/summary", provider=DEEPSEEK, model=PRO, usage=used(50)).event("compaction/end")
    log = writer.run(used(1)).read()
    assert by_model(log) == {FLASH: 11, PRO: 50}


@old_and_new
def test_calls_that_log_no_usage_are_unmetered_unless_they_were_turned_away(home, version):
    writer = LogWriter(home, version=version).begin().request()
    writer.event("session/title-llm-request", route={"provider": DEEPSEEK, "model": PRO})
    writer.fail(code="SERVER", status=503).retry().fail(used(), code="RATE_LIMIT").retry()
    writer.fail(code="TIMEOUT").retry().reply(used(5)).event("web/deepseek-search-llm-request")
    writer.event("compaction/start").event("compaction/end", error="no summary")
    total = totals(writer.request().end("interrupted").read())
    assert (total.calls, total.unmetered) == (1, 5)


@pytest.mark.parametrize("version", [0, 1])
@pytest.mark.parametrize("own_turns", [0, 1])
def test_an_old_fork_counts_from_its_seed_length(home, version, own_turns):
    length = LogWriter(home, "parent", version=version).run(used(2300)).seq
    fork = LogWriter(home, version=version, parentSession="parent", seedLength=length).run(used(2300))
    for _turn in range(own_turns):
        fork.run(used(100))
    assert totals(fork.read()).input == 100 * own_turns


@pytest.mark.parametrize("version", [2, 3, 4])
def test_a_fork_of_a_fork_counts_from_its_last_inherited_seed_and_a_resume_skips_nothing(home, version):
    fork = LogWriter(home, version=version, parentSession="parent", isSeeded=True)
    fork.run(used(2300), PRO).event("session/end-seed", inherited=True)
    fork.run(used(500), PRO).event("session/end-seed", inherited=True)
    fork.begin().request(PRO).fail(used(7), code="TIMEOUT").end().event("session/end-seed")
    assert by_model(fork.run(used(100), PRO).read()) == {PRO: 107}


def test_activity_is_the_calls_of_the_last_minutes(home, monkeypatch):
    monkeypatch.setattr("time.time", lambda: SUNDAY + 130)
    writer = LogWriter(home).begin().call(used(1)).call(used(1))
    writer.at += 120
    meter = writer.call(used(1)).read().summary.meter
    assert meter.activity(SUNDAY + 130) == (0, 0, 0, 0, 0, 2, 0, 1)
    assert meter.activity(SUNDAY + 900) == ()


@given(
    version=st.integers(0, 4),
    steps=st.lists(
        st.tuples(st.sampled_from([FLASH, PRO]), st.integers(1, 300_000), *[st.booleans()] * 3), max_size=10
    ),
)
def test_reading_in_pieces_gives_what_reading_at_once_does(version, steps):
    with tempfile.TemporaryDirectory() as folder:
        writer, log, billed = LogWriter(Home(Path(folder)), version=version).begin(), None, 0
        for model, tokens, retried, looked, last in steps:
            writer.at += tokens / 200
            writer.request(model)
            if retried:
                log = writer.fail(used(tokens), code="TIMEOUT").flush().read(log)
                writer.retry()
            writer.reply(used(tokens)).flush()
            billed += tokens * (1 + retried)
            log = writer.read(log) if looked else log
            if last:
                writer.end().begin()
        log = writer.flush().read(log)
        assert log == writer.read()
        assert totals(log).input == billed
