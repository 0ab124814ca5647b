"""Logs that grow, tear, get repaired, upgraded and damaged."""

import io
import random
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from zstandard import ZstdCompressor

from dshsuite.home import Home
from dshsuite.logs import follow as following
from dshsuite.logs.frames import DamagedLog, intact_end, read_batches, read_lines
from tests.usage.support import LogWriter, compress, totals, used

both_encodings = pytest.mark.parametrize("compressed", [True, False], ids=["zstd", "plain"])


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "dsh")


@both_encodings
@pytest.mark.parametrize("version", range(5))
def test_every_frame_of_every_version_is_read(home, version, compressed):
    log = (
        LogWriter(home, version=version, compressed=compressed)
        .run(used(100, 20, 3))
        .run(used(1, 2, 3))
        .read()
    )
    assert (totals(log).calls, totals(log).tokens, log.summary.meter.tokens) == (2, 129, 129)
    assert (log.summary.title, log.summary.turn_ending, log.problem) == ("Fix the cart", "completed", None)


@both_encodings
def test_a_log_that_grows_byte_by_byte_never_shows_part_of_a_batch(home, compressed):
    writer = LogWriter(home, compressed=compressed).run(used(5))
    whole, log, seen = writer.begin().request().reply(used(7)).batch(), writer.read(), []
    for byte in whole:
        log = writer.append(bytes([byte])).read(log)
        seen.append((totals(log).input, log.problem))
    assert seen == [(5, None)] * (len(whole) - 1) + [(12, None)]


@given(
    sizes=st.lists(st.sampled_from([0, 1, 90, 300, 70_000, 400_000]), max_size=6),
    options=st.fixed_dictionaries({"write_checksum": st.booleans(), "write_content_size": st.booleans()}),
    filler=st.sampled_from([lambda size: b"x" * size, random.Random(1).randbytes]),
    cut=st.integers(0, 40),
)
def test_the_fast_reader_agrees_with_the_careful_one_and_notices_a_torn_frame(sizes, options, filler, cut):
    data = b"".join(ZstdCompressor(**options).compress(filler(size) + b"\n") for size in sizes)
    file = io.BytesIO(data := data[: max(0, len(data) - cut)])
    end, damage = intact_end(file, 0, compressed=True)
    streamed = b"".join(b"".join(lines) for lines in read_lines(file, 0, end, compressed=True))
    assert (streamed, damage) == (
        b"".join(batch for batch, _end in read_batches(file, 0, compressed=True)),
        None,
    )
    if end < len(data):
        with pytest.raises(DamagedLog):
            list(read_lines(file, 0, len(data), compressed=True))


def test_a_repair_replaces_the_torn_tail_and_counts_nothing_twice(home):
    writer = LogWriter(home).run(used(5)).begin().call(used(7))
    sound, seq = writer.path.read_bytes(), writer.seq
    torn = writer.append(writer.request().reply(used(1000)).batch()[:-9]).read()
    assert (totals(torn).input, torn.summary.turn_open) == (12, True)

    writer.path.write_bytes(sound)
    writer.seq = seq
    repaired = writer.request().end("interrupted").event("session/end-seed").run(used(1)).read(torn)
    assert (totals(repaired).input, totals(repaired).unmetered, repaired.problem) == (13, 1, None)
    assert totals(torn).input == 12


@both_encodings
@pytest.mark.parametrize("turns", [1, 2, 5])
def test_a_log_that_was_rewritten_in_place_is_read_again(home, compressed, turns):
    before = LogWriter(home, compressed=compressed).run(used(5)).run(used(5)).read()
    writer = LogWriter(home, compressed=compressed)
    for _turn in range(turns):
        writer.run(used(100_000), text="Other words altogether")
    after = writer.read(before)
    assert (totals(after).input, after.problem) == (100_000 * turns, None)


def test_a_jump_in_the_numbering_has_the_log_read_again(home):
    writer = LogWriter(home, compressed=False).run(used(5))
    before = writer.read()
    writer.path.write_bytes(writer.path.read_bytes().replace(b'"inputTokens":5', b'"inputTokens":6'))
    writer.seq += 3
    assert totals(writer.run(used(10)).read(before)).input == 16


def test_only_the_highest_generation_counts(home):
    old = LogWriter(home, version=0).run(used(5))
    known = old.read()
    new = LogWriter(home, version=4).run(used(5)).run(used(1))
    for stray in ("session.v9.jsonl.zstd.tmp", "session.v05.jsonl", "session.v0.jsonl"):
        (new.folder / stray).write_text("x")
    assert totals(new.read(known)).input == 6

    newer = LogWriter(home, version=12).read(known)
    assert (str(newer.problem), totals(newer).calls) == ("log format 12 is newer than this dshsuite", 0)


@pytest.mark.parametrize("place", [0, 30, -1], ids=["magic", "body", "checksum"])
@pytest.mark.parametrize("followed", [True, False])
def test_damage_keeps_what_came_before_it_and_is_flagged(home, place, followed):
    writer = LogWriter(home).run(used(5))
    known, frame = writer.read(), bytearray(writer.begin().request().reply(used(70)).batch())
    frame[place] ^= 0x55
    log = writer.append(frame).run(used(900)).read(known if followed else None)
    assert totals(log).input == 5
    assert f"damaged after byte {known.offset}" in str(log.problem)

    writer.path.write_bytes(writer.path.read_bytes()[: known.offset])
    writer.seq = known.next_seq
    mended = writer.run(used(1)).read(log)
    assert (totals(mended).input, mended.problem) == (6, None)


@pytest.mark.parametrize(
    "line",
    [
        b"not json",
        b"[" * 100_000,
        b'{"type":"request/header","data":{}}',
        b'{"type":"assistant/message","time":1e30,"data":{"usage":{"inputTokens":1}}}',
        b'{"type":"assistant/message","data":{"usage":{"inputTokens":-1}}}',
        b'{"type":"request/context","data":{"contextWindow":1e30}}',
        b'{"type":"session/title","data":{"title":"\xff"}}',
    ],
    ids=range(7),
)
def test_a_senseless_line_is_flagged_and_the_rest_counts(home, line):
    log = LogWriter(home).run(used(5)).append(compress(line + b"\n")).run(used(1)).read()
    assert totals(log).input == 6
    assert "skipped" in str(log.problem)


def test_line_ends_blank_lines_unknown_events_and_half_an_emoji_do_no_harm(home):
    writer = LogWriter(home, compressed=False).event("plugin:new/thing", a=1).begin("cut \ud83d")
    writer.request().reply(used(5), text="cut \ud83d").end()
    writer.path.write_bytes(b"\xef\xbb\xbf" + writer.path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    log = writer.read()
    assert (totals(log).input, log.summary.title, log.problem) == (5, "cut ?", None)


def test_a_whole_frame_needs_no_last_line_end(home):
    writer = LogWriter(home).begin().request().reply(used(5))
    log = writer.append(compress(b"".join(writer.lines).rstrip())).read()
    assert (totals(log).input, log.problem) == (5, None)


def test_one_huge_frame_is_read_in_bounded_memory(home):
    writer = LogWriter(home).begin()
    for _step in range(400):
        writer.request().reply(used(1), text="x" * 100_000)
    writer.end()
    tracemalloc.start()
    log = writer.read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert totals(log).calls == 400
    assert peak < 10_000_000


def test_an_append_costs_only_its_own_bytes_and_no_change_costs_none(home, monkeypatch):
    writer = LogWriter(home).run(used(5))
    known, spans = writer.read(), []

    def spy(file, start, end, **options):
        spans.append((start, end))
        return read_lines(file, start, end, **options)

    monkeypatch.setattr(following, "read_lines", spy)
    assert writer.read(known) is known
    assert totals(writer.run(used(1)).read(known)).input == 6
    assert spans == [(known.size, writer.path.stat().st_size)]


def test_injected_context_is_not_taken_for_the_prompt(home):
    writer = LogWriter(home).event("user/message", content=[{"text": "Rules"}], source={"kind": "plugin"})
    assert writer.run(used(1), text="My own words").read().summary.title == "My own words"


@pytest.mark.parametrize("ended_before", [True, False])
def test_questions_and_approvals_are_awaited_until_answered(home, ended_before):
    writer = LogWriter(home).begin()
    if ended_before:
        writer.event("turn/end").begin()
    writer.event("tool/call", name="ask_user_question", callId="c").event("approval/asked", id="a")
    asked = writer.flush().read()
    assert asked.summary.awaiting == ("c", "a")
    writer.event("tool/result", message={"source": {"callId": "c"}}).event("approval/decided", id="a")
    assert writer.flush().read(asked).summary.awaiting == ()
