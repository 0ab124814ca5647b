"""The short way through a log gives the summary that reading every line gives."""

import time

from hypothesis import given
from hypothesis import strategies as st

from dshsuite.home import Home
from dshsuite.logs.events import Header
from dshsuite.logs.skimming import skim
from dshsuite.logs.summary import Summary
from tests.support import PRO
from tests.usage.support import LogWriter, used

MOVES = {
    "step": lambda log: log.request().reply(used(5, 7, 3, reasoningTokens=1)).in_step("step/end"),
    "large step": lambda log: log.request(PRO).reply(used(200_000, 1, 1, cacheWriteTokens=9)),
    "unmetered step": lambda log: log.request().reply(None),
    "retried step": lambda log: log.request().fail(used(9)).retry().reply(used(1, 9, 1)),
    "second reply": lambda log: log.reply(used(4, 4, 4)),
    "question": lambda log: log.event("tool/call", name="ask_user_question", callId="q").event(
        "tool/result", message={"source": {"callId": "q"}}
    ),
    "turn": lambda log: log.event("turn/end", reason={"kind": "aborted"}).begin(),
    "wait": lambda log: setattr(log, "at", log.at + 500),
}


@given(moves=st.lists(st.sampled_from([*MOVES, *["step"] * 8]), max_size=25), cut=st.integers(0, 60))
def test_skimming_changes_nothing(tmp_path_factory, moves, cut):
    log = LogWriter(Home(tmp_path_factory.getbasetemp() / "skimmed"), at=time.time() // 60 * 60).begin()
    for move in moves:
        MOVES[move](log)
    skimmed, read = Summary(Header("s1")), Summary(Header("s1"))
    for block in (log.lines[:cut], log.lines[cut:]):
        for summary, lines in ((skimmed, skim(skimmed, block)), (read, block)):
            for line in lines:
                summary.fold_line(line)
        assert skimmed == read
